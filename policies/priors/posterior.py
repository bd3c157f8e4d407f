"""What the filter has learned about one student."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from policies.history import Ints
from policies.priors.ease import DIFFICULTIES
from policies.priors.filter import Level, Path, Student, Topic, unseen
from policies.priors.log import locate
from policies.priors.population import Population

STUDENT_WIDTH, TOPIC_WIDTH, LEVEL_WIDTH = (len(node._fields) for node in (Student, Topic, Level))
ROW_WIDTH = TOPIC_WIDTH + DIFFICULTIES * LEVEL_WIDTH
KEY, VALUE = np.dtype("<i8"), np.dtype("<f4")


@dataclass(frozen=True, slots=True, eq=False)
class Posterior:
    """A student's belief tree. It only has meaning under the priors that made it."""

    student: NDArray[np.float32]
    topics: Ints  # sorted keys of the topics touched, after key 0 for all the others
    rows: NDArray[np.float32]  # for each key, its `Topic` and then its three `Level`s

    @classmethod
    def blank(cls, population: Population) -> Self:
        student, topic, level = unseen(population)
        row = topic + DIFFICULTIES * level
        return cls(np.array(student, VALUE), np.zeros(1, KEY), np.array([row], VALUE))

    def path(self, topic: int, difficulty: int) -> Path:
        row = self.rows[locate(self.topics, topic)].tolist()
        student = Student(*self.student.tolist())
        return student, Topic(*row[:TOPIC_WIDTH]), Level(*row[_columns(difficulty)])

    def with_path(self, topic: int, difficulty: int, path: Path) -> "Posterior":
        topics, at = self.topics, self.topics.searchsorted(topic)
        if at < len(topics) and topics[at] == topic:
            rows = self.rows.copy()
        else:
            topics = np.concatenate((topics[:at], [topic], topics[at:]), dtype=KEY)
            rows = np.concatenate((self.rows[:at], self.rows[:1], self.rows[at:]))
        rows[at, :TOPIC_WIDTH], rows[at, _columns(difficulty)] = path[1:]
        return Posterior(np.array(path[0], VALUE), topics, rows)

    def to_bytes(self) -> bytes:
        return b"".join((self.topics.tobytes(), self.student.tobytes(), self.rows.tobytes()))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        row_bytes = KEY.itemsize + ROW_WIDTH * VALUE.itemsize
        count, extra = divmod(len(data) - STUDENT_WIDTH * VALUE.itemsize, row_bytes)
        if extra or count < 1:
            raise ValueError(f"{len(data)} bytes are not a posterior")
        values = np.frombuffer(data, VALUE, offset=count * KEY.itemsize)
        rows = values[STUDENT_WIDTH:].reshape(count, ROW_WIDTH)
        return cls(values[:STUDENT_WIDTH], np.frombuffer(data, KEY, count), rows)


def _columns(difficulty: int) -> slice:
    start = TOPIC_WIDTH + (difficulty - 1) * LEVEL_WIDTH
    return slice(start, start + LEVEL_WIDTH)
