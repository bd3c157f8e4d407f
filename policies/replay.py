"""Ways to get from a history to a state, and on to a choice."""

from abc import abstractmethod
from typing import Any

import numpy as np

from policies.base import Policy, State
from policies.history import Answer, Arms, History


class OnlinePolicy(Policy[State]):
    """A policy that can only learn one answer at a time, so `start` replays the history."""

    servable = False  # a replay costs a Python loop over the student's whole history

    @abstractmethod
    def initial(self, runs: int, arm_count: int) -> State:
        """The state before any answer."""

    def start(self, history: History) -> State:
        state = self.initial(len(history.arm), len(history.arms))
        for step in zip(history.arm.T, history.reward.T, history.focus.T, strict=True):
            state = self.observe(state, Answer(*step))
        return state


class StatelessPolicy(Policy[None]):
    """A policy that takes no notice of the answers."""

    def start(self, history: History) -> None:
        return None

    def observe(self, state: None, answer: Answer) -> None:
        return None


def next_arm(policy: Policy[Any], arm_count: int, arm: list[int], reward: list[float]) -> int:
    """The arm that a policy plays after one history, among unrelated arms that are all allowed."""
    state = policy.start(History.of(Arms.plain(arm_count), arm, reward))
    allowed = np.ones((1, arm_count), np.bool_)
    return int(policy.choose(state, allowed, np.random.default_rng(0)).arm[0])
