"""The `revision` benchmark: find what each student gets wrong, in tens of answers."""

import math
from dataclasses import dataclass
from typing import Any

from policies.base import Policy
from policies.baselines.round_robin import RoundRobin
from policies.history import Floats
from policies.simulation.benchmark import Result, Trial
from policies.simulation.classroom.classroom import LESSON, Classroom, play, stream
from policies.simulation.classroom.learned import RawUcbWithPriors
from policies.simulation.classroom.lesson import Lesson
from policies.simulation.classroom.oracles import WeakestTopic


@dataclass(frozen=True)
class Revision(Classroom):
    """Classroom revision: the share of the gap from round robin to the oracle that is closed."""

    name = "revision"
    mode = "revision"
    default_policies = (
        "raw-ucb-priors",
        "raw-ucb",
        "raw-ucb-pp",
        "fewa",
        "random",
        "round-robin",
        "oracle",
    )
    own_policies = (RawUcbWithPriors, WeakestTopic)

    topics: int = 12

    @property
    def axes(self) -> tuple[str, str]:
        return "Answers", "Expected wrong answers found"

    def run(self, policy: Policy[Any], trial: Trial) -> Result:
        students = self.draw(trial)
        tracker = self.tracker(policy, students, trial)
        lesson = Lesson(policy, students, stream(trial, LESSON), tracker)
        curve, _ = play(lesson, trial, lambda: lesson.expected_misses.copy())

        def found_by(yardstick: Policy[Any]) -> Floats:
            other = Lesson(yardstick, students, stream(trial, LESSON))
            for _ in range(trial.horizon):
                other.step()
            return other.expected_misses

        floor = found_by(RoundRobin())
        gained, gap = lesson.expected_misses - floor, found_by(WeakestTopic()) - floor
        # Where every topic is alike, there is no gap to close.
        mean_gap = gap.mean() if gap.mean() > 1e-9 else math.nan
        share = gained.mean() / mean_gap
        # Each student's pull on a ratio of means, which gives its error (the delta method).
        closed = share + (gained - share * gap) / mean_gap
        metrics = self.mean_and_error("gap_closed", closed, students) | {
            "wrong_answers_found": float(lesson.expected_misses.mean()),
            "weakest_topic": float(lesson.chance.min(axis=1).mean()),
            "mean_level": float(lesson.chance.mean()),
        }
        return Result(metrics, curve)
