"""The half of a fit that learns how easy each topic, level and exercise is."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from policies.history import Floats
from policies.priors.ease import DIFFICULTIES, Ease
from policies.priors.filter import Forecast
from policies.priors.log import Log
from policies.priors.population import Population

# The last group soaks up what a whole difficulty has in common, and is then dropped: that is for
# the global numbers to explain.
TOPICS, LEVELS, EXERCISES, COMMON = range(4)
# Each group's variance before any data, and how many of its members that expectation is worth.
EXPECTED_VARIANCES = np.array([0.4, 0.1, 0.2, 100])
EXPECTATION_WEIGHT = 4


class Effects:
    """Random effects, each shrunk toward 0 by a variance that is learned for its group."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.topics = np.union1d(log.topic, [0])
        self.exercises = np.union1d(log.exercise, [0])
        topic = self.topics.searchsorted(log.topic)
        level = topic * DIFFICULTIES + log.difficulty - 1
        members = (topic, level, self.exercises.searchsorted(log.exercise), log.difficulty - 1)
        sizes = [
            len(self.topics),
            len(self.topics) * DIFFICULTIES,
            len(self.exercises),
            DIFFICULTIES,
        ]
        self.group = np.repeat(np.arange(len(sizes)), sizes)
        self.columns = np.column_stack(members) + np.cumsum([0, *sizes[:-1]])
        known = np.column_stack((log.topic, log.topic, log.exercise, log.difficulty)) > 0
        self.design = sparse.csr_array(
            (known.ravel() * 1.0, self.columns.ravel(), np.arange(len(log) + 1) * len(sizes)),
            shape=(len(log), len(self.group)),
        )
        self.answers = (self.design.T @ np.ones(len(log))).astype(np.int64)
        self.variances = EXPECTED_VARIANCES
        self.values = np.zeros(len(self.group))
        # Each answer's ease and its variance, as they would be had the fit not seen that answer.
        self.unseen_ease = np.zeros(len(log))
        self.unseen_variance = np.full(len(log), self.variances[EXERCISES])
        self.uncertainty = self.variances[self.group]

    def improve(self, forecast: Forecast) -> None:
        """One Fisher scoring step, from forecasts that were made with `unseen_ease`."""
        noise = forecast.chance * (1 - forecast.chance)
        weight = forecast.slope**2 / noise
        target = weight * self.unseen_ease
        target += forecast.slope * (self.log.score - forecast.chance) / noise
        shrinkage = 1 / self.variances[self.group]
        normal = self.design.T @ (self.design * weight[:, None]) + sparse.diags_array(shrinkage)
        self.uncertainty = 1 / normal.diagonal()
        scaling = sparse.diags_array(self.uncertainty)
        self.values, _ = cg(normal, self.design.T @ target, self.values, rtol=1e-4, M=scaling)

        explained = np.bincount(self.group, 1 - shrinkage * self.uncertainty)
        squares = np.bincount(self.group, self.values**2)
        self.variances = (squares + EXPECTATION_WEIGHT * EXPECTED_VARIANCES) / (
            explained + EXPECTATION_WEIGHT
        )

        ease = self.design @ self.values
        own = self.uncertainty[self.columns[:, EXERCISES]]
        known = self.log.exercise > 0
        self.unseen_variance = own / (1 - known * weight * own)
        self.unseen_ease = ease - known * self.unseen_variance * (target - weight * ease)
        self.unseen_ease -= self.values[self.columns[:, COMMON]]

    def ease(self, by_difficulty: Floats, population: Population) -> Ease:
        topic, level, exercise = (self.group == group for group in (TOPICS, LEVELS, EXERCISES))
        own = self.values[topic, None] + self.values[level].reshape(-1, DIFFICULTIES)
        # However long one student works at a topic, they are one noisy look at how easy it is.
        pairs = np.unique(self.log.student * len(self.topics) + self.columns[:, TOPICS])
        students = np.bincount(pairs % len(self.topics), minlength=len(self.topics))
        unsure = 1 / (
            1 / self.variances[[TOPICS, LEVELS]].sum() + students / (1 + population.topic_variance)
        )
        return Ease(
            self.topics,
            np.sqrt(1 + unsure / population.topic_variance),
            own + by_difficulty,
            self.answers[level].reshape(-1, DIFFICULTIES),
            self.exercises,
            self.values[exercise],
            self.uncertainty[exercise],
            self.answers[exercise],
        )
