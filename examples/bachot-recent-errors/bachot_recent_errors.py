"""A revision policy for Bachot: ask the topic with the most errors among its latest answers."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from policies import Beliefs, Choice, History, HistoryPolicy
from policies.history import Bools


@dataclass(frozen=True)
class RecentErrors(HistoryPolicy):
    name = "recent-errors"
    modes = ("revision",)
    reasons: ClassVar = {"recent_errors": "{topic} has had the most recent errors."}

    window: int = 5

    def __post_init__(self) -> None:
        if self.window < 1:
            raise ValueError("window must be at least 1")

    def choose(
        self,
        state: History,
        allowed: Bools,
        rng: np.random.Generator,
        beliefs: Beliefs | None = None,
    ) -> Choice:
        played = state.arm[:, None] == np.arange(len(state.arms))[:, None]  # (runs, arms, answers)
        recent = played & (played[..., ::-1].cumsum(axis=2)[..., ::-1] <= self.window)
        # One imaginary error on each topic gets the new ones tried.
        rate = ((recent * state.reward[:, None]).sum(axis=2) + 1) / (recent.sum(axis=2) + 1)
        arm = np.where(allowed, rate, -np.inf).argmax(axis=1)
        return Choice(arm, np.zeros_like(arm), {"error_rate": rate[np.arange(len(arm)), arm]})
