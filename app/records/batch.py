"""Answers on their way in, held by column so that a million take tens of megabytes."""

from array import array
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
CLOCK_DRIFT = timedelta(minutes=5)
UNDATED = -1


class Subject(NamedTuple):
    """What an answer was about, in the site's own ids."""

    chapter: str
    topic: str
    exercise: str | None
    difficulty: int | None


def time_fault(at: datetime, now: datetime) -> str | None:
    """An answer dated in the future would stay the latest, whatever the student did next."""
    if at - now > CLOCK_DRIFT:
        return "is in the future: check the clock and the time zone"
    return "is before 1970" if at < EPOCH else None


@dataclass
class Batch:
    """One entry an answer in each column. Students and subjects are numbered as first seen."""

    place_format: str  # how the caller would name an answer, such as "line {}"
    students: dict[str, int] = field(default_factory=dict)
    subjects: dict[Subject, int] = field(default_factory=dict)
    student_numbers: "array[int]" = field(default_factory=lambda: array("i"))
    subject_numbers: "array[int]" = field(default_factory=lambda: array("i"))
    places: "array[int]" = field(default_factory=lambda: array("i"))
    scores: "array[float]" = field(default_factory=lambda: array("d"))
    times: "array[int]" = field(default_factory=lambda: array("q"))  # microseconds, or UNDATED
    ids: list[str | None] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.ids)

    def add(
        self,
        place: int,
        student: str,
        subject: Subject,
        score: float,
        at: datetime | None,
        answer_id: str | None,
    ) -> None:
        self.places.append(place)
        self.student_numbers.append(self.students.setdefault(student, len(self.students)))
        self.subject_numbers.append(self.subjects.setdefault(subject, len(self.subjects)))
        self.scores.append(score)
        self.times.append(UNDATED if at is None else (at - EPOCH) // MICROSECOND)
        self.ids.append(answer_id)

    def where(self, row: int) -> str:
        return self.place_format.format(self.places[row])

    def where_first(self, subject: Subject) -> str:
        return self.where(self.subject_numbers.index(self.subjects[subject]))
