"""How easy each topic, level and exercise is, in log-odds for an average student starting out."""

from dataclasses import dataclass

from policies.history import Floats, Ints
from policies.priors.filter import Task
from policies.priors.log import locate
from policies.priors.population import Number

DIFFICULTIES = 3


@dataclass(frozen=True, slots=True)
class Ease:
    """Tables sorted by key. Row 0 has key 0 and stands in for whatever the fit never saw."""

    topics: Ints  # (T,)
    novelty: Floats  # (T,), see `Task`
    level: Floats  # (T, 3), by difficulty
    level_answers: Ints  # (T, 3), how many answers the fit learned from
    exercises: Ints  # (E,)
    exercise: Floats  # (E,), added to the ease of its level
    exercise_variance: Floats  # (E,), how unsure that is

    def of(self, topic: Number, difficulty: Number, exercise: Number) -> Task:
        row, own = locate(self.topics, topic), locate(self.exercises, exercise)
        ease = self.level[row, difficulty - 1] + self.exercise[own]
        return Task(ease, self.exercise_variance[own], self.novelty[row])
