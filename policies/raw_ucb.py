"""RAW-UCB: play the arm whose tightest upper bound, over all windows, is the largest.

Seznec, *Sequential machine learning for intelligent tutoring systems* (2020), Algorithm 7.
"""

import math
from dataclasses import dataclass

import numpy as np

from policies.base import Choice, Policy
from policies.beliefs import Beliefs
from policies.history import Answer, Bools, History
from policies.hull import Hull
from policies.rules import LEAST_KNOWN_REASONS, best_allowed, require_between


@dataclass(frozen=True)
class RawUcb(Policy[Hull]):
    """Find the least-known topic. With learned priors, their bounds replace the windows'.

    >>> from policies.history import Arms
    >>> history = History.of(Arms.plain(2), arm=[0, 1, 0, 1], reward=[0, 1, 0, 1])
    >>> policy = RawUcb()
    >>> policy.choose(policy.start(history), np.ones((1, 2), bool), np.random.default_rng(0)).arm
    array([1])
    """

    name = "raw-ucb"
    modes = ("revision",)
    reasons = LEAST_KNOWN_REASONS
    uses_priors = True

    alpha: float = 1.4  # larger explores more
    sigma: float = 0.5  # the noise's scale; 1/2 suits any score from 0 to 1

    def __post_init__(self) -> None:
        require_between(0, 1e6, alpha=self.alpha, sigma=self.sigma)

    def start(self, history: History) -> Hull:
        return Hull.of(history)

    def observe(self, state: Hull, answer: Answer) -> Hull:
        state.add(answer)
        return state

    def choose(
        self, state: Hull, allowed: Bools, rng: np.random.Generator, beliefs: Beliefs | None = None
    ) -> Choice:
        if beliefs is not None:
            return _choose_by_beliefs(state, allowed, beliefs)
        # mean + c(h), as (total + c(1)·√h) / h so that one buffer does.
        bound = np.sqrt(state.length)
        bound *= self.sigma * math.sqrt(2 * self.alpha * math.log(max(state.time, 1)))
        bound += state.total
        bound /= state.length
        tightest = bound.argmin(axis=1) + np.arange(0, bound.size, bound.shape[1])
        arm = best_allowed(bound.take(tightest).reshape(allowed.shape), allowed)

        cell = state.first_cell + arm
        window, count = tightest[cell], state.count[cell]
        length = state.length.take(window)
        numbers = {
            "answer_count": count,
            "recent_answer_count": np.minimum(length.astype(np.int64), count),
            "recent_error_rate": state.total.take(window) / length,
            "error_rate_upper_bound": bound.take(window),
        }
        return Choice(arm, (count == 0).astype(np.int64), numbers)


def _choose_by_beliefs(state: Hull, allowed: Bools, beliefs: Beliefs) -> Choice:
    bound = 1 - beliefs.lower
    arm = best_allowed(bound, allowed)
    cell = state.first_cell + arm
    count = state.count[cell]
    numbers = {
        "answer_count": count,
        "estimated_error_rate": 1 - beliefs.estimate.take(cell),
        "error_rate_upper_bound": bound.take(cell),
    }
    return Choice(arm, (count == 0).astype(np.int64), numbers)
