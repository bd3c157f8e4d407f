"""The students that a process has lately served."""

from cachetools import LRUCache

from app.core.limits import MEGABYTE
from app.practice.learner import Learner

LONG_HISTORY = 1_000  # answers; a shorter one costs little to read again
SHORT_BYTES, LONG_BYTES = 16 * MEGABYTE, 128 * MEGABYTE
BYTES_EACH, BYTES_PER_ANSWER = 12_000, 52  # roughly, with the policy's state


class LearnerCache:
    """Long histories have room of their own, so that a crowd of short ones cannot evict them."""

    def __init__(self) -> None:
        self._short: LRUCache[str, Learner] = LRUCache(SHORT_BYTES, _size)
        self._long: LRUCache[str, Learner] = LRUCache(LONG_BYTES, _size)

    def take(self, student: str) -> Learner | None:
        """Remove the student, so that no other request sees them while this one changes them."""
        return self._long.pop(student, None) or self._short.pop(student, None)

    def keep(self, learner: Learner) -> None:
        (self._long if len(learner.timeline) > LONG_HISTORY else self._short)[learner.id] = learner


def _size(learner: Learner) -> int:
    return min(BYTES_EACH + BYTES_PER_ANSWER * len(learner.timeline), LONG_BYTES)
