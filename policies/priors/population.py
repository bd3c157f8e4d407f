"""What students have in common, and how they differ."""

from typing import Any, NamedTuple

import numpy as np

# A float for one student or an array for many: the model's maths is written once, for both.
Number = Any


class Population(NamedTuple):
    """The model's few global numbers, on the log-odds scale. A fit starts at the defaults."""

    guess: Number = 0.12  # the chance of a right answer with no skill at all
    slip: Number = 0.05  # the chance of a wrong one with perfect skill
    ability_variance: Number = 0.6  # between students
    topic_variance: Number = 0.6  # between one student's topics
    level_variance: Number = 0.1  # between one student's levels in a topic
    exercise_variance: Number = 0.2  # between the exercises of a level
    rate: Number = 0.08  # what the first answer on a level teaches the average student
    rate_variance: Number = 0.003  # between students
    plateau: Number = 20.0  # the answers after which each teaches half as much
    transfer: Number = 0.1  # what an answer teaches the topic's other levels, as a share
    level_drift: Number = 0.01  # the variance that each answer adds to its level
    ability_drift: Number = 0.001  # and to the student's ability

    def chance(self, skill: Number, scale: Number = 1) -> Number:
        """The chance of a right answer at this skill."""
        # guess + span * logistic(scale * skill), in the fewest operations on arrays.
        half_span = (1 - self.guess - self.slip) / 2
        return self.guess + half_span + half_span * np.tanh(scale / 2 * skill)

    def mean_chance(self, skill: Number) -> Number:
        """The same over the exercises of a level, some easier and some harder."""
        return self.chance(skill, flattening(self.exercise_variance))

    def practice(self, answers: Number) -> Number:
        """What so many answers have taught, in units of the first."""
        return self.plateau * np.log1p(answers / self.plateau)

    @property
    def topic_correlation(self) -> float:
        """How much a student's skill on one topic says about another, from 0 to 1."""
        return float(self.ability_variance / (self.ability_variance + self.topic_variance))


def logistic(log_odds: Number) -> Number:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def flattening(variance: Number) -> Number:
    """The mean of logistic(N(m, variance)) is close to logistic(m * flattening(variance))."""
    return (1 + np.pi / 8 * variance) ** -0.5
