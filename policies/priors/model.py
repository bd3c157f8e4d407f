"""A fit: everything that the model knows before it meets a student."""

import io
import zipfile
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from policies.base import Mode
from policies.history import Arms, Bools, Floats, Ints
from policies.priors.ease import Ease
from policies.priors.filter import Task, observe
from policies.priors.log import locate
from policies.priors.population import Population
from policies.priors.posterior import Posterior
from policies.priors.view import View

FORMAT = 1


@dataclass(frozen=True, slots=True, eq=False)
class Priors:
    """Immutable, so one instance serves every request. Unknown topics and exercises just work."""

    population: Population
    ease: Ease

    def update(
        self,
        posterior: Posterior,
        topic: int,
        difficulty: int,
        exercise: int,
        score: float,
        fresh: bool,
    ) -> Posterior:
        """The posterior after one more answer."""
        if not fresh:
            return posterior
        topic, difficulty = int(topic), int(difficulty)
        task = Task(*map(float, self.ease.of(topic, difficulty, exercise)))
        path = posterior.path(topic, difficulty)
        path, _ = observe(self.population, path, task, float(score))
        return posterior.with_path(topic, difficulty, path)

    def replay(
        self, topic: Ints, difficulty: Ints, exercise: Ints, score: Floats, fresh: Bools
    ) -> Posterior:
        """The posterior after one student's whole history, oldest first."""
        posterior = Posterior.blank(self.population)
        columns = (topic, difficulty, exercise, score, fresh)
        for answer in zip(*(column.tolist() for column in columns), strict=True):
            posterior = self.update(posterior, *answer)
        return posterior

    def view(self, arms: Arms, topic_keys: Ints, mode: Mode) -> View:
        """The way to beliefs about `arms`, whose topic i has the key `topic_keys[i]`."""
        return View(self.population, self.ease, arms, topic_keys, mode)

    def level_chance(self, topic: Ints, difficulty: Ints) -> Floats:
        """The chance that an average student gets their first answer on each level right."""
        ease = self.ease.of(topic, difficulty, 0).ease
        return np.asarray(self.population.mean_chance(ease))

    def topic_chance(self, topic: Ints) -> Floats:
        """The same for each topic, over the levels that the fit saw."""
        rows = locate(self.ease.topics, topic)
        weights = (self.ease.level_answers[rows] > 0) + 1e-9
        chances = self.population.mean_chance(self.ease.level[rows])
        return np.asarray(np.average(chances, axis=-1, weights=weights))

    def exercise_chance(self, topic: Ints, difficulty: Ints, exercise: Ints) -> Floats:
        """The same for each exercise."""
        ease = self.ease.of(topic, difficulty, exercise).ease
        return np.asarray(self.population.chance(ease))

    def to_bytes(self) -> bytes:
        """A numpy .npz archive of named arrays."""
        tables = {table.name: getattr(self.ease, table.name) for table in fields(Ease)}
        numbers = {f"population.{name}": x for name, x in self.population._asdict().items()}
        archive = io.BytesIO()
        np.savez_compressed(archive, format=FORMAT, **tables, **numbers)
        return archive.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as archive:
                if archive["format"] != FORMAT:
                    raise ValueError(f"they have format {archive['format']}, not {FORMAT}")
                numbers = (float(archive[f"population.{name}"]) for name in Population._fields)
                tables = (archive[table.name] for table in fields(Ease))
                return cls(Population(*numbers), Ease(*tables))
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise ValueError(f"These priors cannot be read: {error}") from error
