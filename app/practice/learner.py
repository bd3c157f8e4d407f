"""One student as a practice call sees them. A process keeps those it has just served."""

from dataclasses import dataclass
from typing import Any

from app.practice.plan import Plan
from app.practice.records import Records, since_last_break, unpack_levels
from app.practice.syllabus import Syllabus
from app.practice.timeline import Timeline
from policies.base import Policy
from policies.history import Bools
from policies.priors import Posterior

# Beyond this many new answers, starting again is quicker than observing each.
CATCH_UP_LIMIT = 16


@dataclass(slots=True)
class Standing:
    """A policy's state after the first `seen` records."""

    syllabus: Syllabus
    policy: Policy[Any]
    state: Any
    seen: int
    good_until: float  # when the next topic's evidence grows old
    old: Bools | None  # the arms (1, K) left alone for too long, if there are any


@dataclass(slots=True)
class Learner:
    id: str
    epoch: int
    timeline: Timeline
    version: int = 0
    last_sequence: int = 0
    last_served: int = 0
    validated: bytes = b""  # packed levels
    posterior: Posterior | None = None
    standing: Standing | None = None
    _open: tuple[Syllabus, bytes, Bools] | None = None
    ahead_of_database: bool = False  # holds an answer that is not committed

    def open_levels(self, syllabus: Syllabus) -> Bools:
        """Which arms (1, K) are open in mastery mode. They change only with a validation."""
        if not self._open or self._open[:2] != (syllabus, self.validated):
            is_open = syllabus.open(syllabus.validated(unpack_levels(self.validated)))
            self._open = syllabus, self.validated, is_open
        return self._open[2]

    def standing_for(self, plan: Plan, now: int, long_break: int) -> Standing:
        """The policy's state now: the one kept, brought up to date, or else a new one."""
        kept, records = self.standing, self.timeline.records
        self.standing = None  # in case the policy fails halfway
        if (
            kept
            and kept.syllabus is plan.syllabus
            and kept.policy is plan.policy
            and now < kept.good_until
            and len(records) - kept.seen <= CATCH_UP_LIMIT
        ):
            _catch_up(kept, records)
        else:
            kept = _start(plan, records, now, long_break)
        self.standing = kept
        return kept


def _start(plan: Plan, records: Records, now: int, long_break: int) -> Standing:
    syllabus, seen = plan.syllabus, len(records)
    good_until, old = float("inf"), None
    if syllabus.mode == "revision":
        records, good_until, old = _without_old_evidence(syllabus, records, now, long_break)
    state = plan.policy.start(syllabus.history(records))
    return Standing(syllabus, plan.policy, state, seen, good_until, old)


def _without_old_evidence(
    syllabus: Syllabus, records: Records, now: int, long_break: int
) -> tuple[Records, float, Bools | None]:
    """Students forget: a topic left alone for long starts again as if it were new."""
    first = int(records["at"][0]) if len(records) else now
    if now - first < long_break:
        return records, first + long_break, None
    current = records[since_last_break(records, long_break, now)]
    last_at = dict(
        zip(syllabus.arms_of(current["level"]).tolist(), current["at"].tolist(), strict=True)
    )
    old = syllabus.answered(records) & ~syllabus.answered(current)
    return current, min(last_at.values(), default=now) + long_break, old


def _catch_up(standing: Standing, records: Records) -> None:
    for answer in standing.syllabus.answers(records[standing.seen :]):
        standing.state = standing.policy.observe(standing.state, answer)
        if standing.old is not None:
            standing.old[0, answer.arm] = False
    standing.seen = len(records)
