"""The priors seen from one set of arms: belief trees in, `Beliefs` out."""

from collections.abc import Sequence

import numpy as np

from policies.base import Mode
from policies.beliefs import Beliefs
from policies.history import Arms, Floats, Ints
from policies.priors.ease import DIFFICULTIES, Ease
from policies.priors.filter import Level, Path, Student, Topic, skill
from policies.priors.log import locate
from policies.priors.population import Population, flattening
from policies.priors.posterior import LEVEL_WIDTH, ROW_WIDTH, TOPIC_WIDTH, Posterior

DEVIATIONS = 1.645  # from the mean to each end of a 90% interval


class View:
    """Holds nothing about any student, so one view serves them all."""

    def __init__(
        self, population: Population, ease: Ease, arms: Arms, topic_keys: Ints, mode: Mode
    ) -> None:
        self.population = population
        self.mode = mode
        self.whole_topics = not arms.difficulty.any()
        # The levels to work out: the arms themselves, or all three of each whole topic.
        self.topic, self.level = arms.topic, arms.difficulty - 1
        if self.whole_topics:
            self.topic = arms.topic.repeat(DIFFICULTIES)
            self.level = np.tile(np.arange(DIFFICULTIES), len(arms))
        self.keys = np.asarray(topic_keys, np.int64)[self.topic]
        rows = locate(ease.topics, self.keys)
        self.ease = ease.level[rows, self.level]
        self.in_use = ease.level_answers[rows, self.level] > 0
        columns = np.arange(TOPIC_WIDTH + LEVEL_WIDTH)[:, None]
        self.columns = columns + (columns >= TOPIC_WIDTH) * LEVEL_WIDTH * self.level

    def beliefs(self, posterior: Posterior) -> Beliefs:
        """One student's beliefs, (1, K)."""
        return self.on(_path(posterior.student.tolist(), self._nodes(posterior)))

    def beliefs_of(self, posteriors: Sequence[Posterior]) -> Beliefs:
        """A whole class's beliefs, (B, K)."""
        if not posteriors:
            return self.on(_path([0.0] * len(Student._fields), self.columns[:, None][:, :0] * 0.0))
        students = np.array([posterior.student for posterior in posteriors], np.float64)
        nodes = np.stack([self._nodes(posterior) for posterior in posteriors], axis=1)
        return self.on(_path(students.T[:, :, None], nodes))

    def on(self, path: Path) -> Beliefs:
        """Beliefs from the paths to this view's levels, which lie along the last axis."""
        now = skill(self.population, path, self.ease)
        spread = DEVIATIONS * np.sqrt(now.variance)
        expected = now.mean * flattening(now.variance)
        skills = np.array((expected, now.mean - spread, now.mean + spread))
        chances = self.population.mean_chance(skills).reshape(3, -1, len(self.ease))
        if self.whole_topics:
            chances = self._by_topic(chances, path[2].answers)
        estimate, lower, upper = chances
        return Beliefs(estimate.clip(lower, upper), lower, upper)

    def _nodes(self, posterior: Posterior) -> Floats:
        cells = locate(posterior.topics, self.keys) * ROW_WIDTH + self.columns
        return posterior.rows.take(cells).astype(np.float64)

    def _by_topic(self, chances: Floats, answers: Floats) -> Floats:
        """The mean over the levels that anyone has answered, or over all three on a new topic."""
        weights = (self.in_use | (answers > 0)) + 1e-9
        firsts = np.arange(0, len(self.ease), DIFFICULTIES)
        totals: Floats = np.add.reduceat(chances * weights, firsts, axis=-1)
        return totals / np.add.reduceat(weights, firsts, axis=-1)


def _path(student: Sequence[float] | Floats, nodes: Floats) -> Path:
    return Student(*student), Topic(*nodes[:TOPIC_WIDTH]), Level(*nodes[TOPIC_WIDTH:])
