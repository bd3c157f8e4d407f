"""Who has mastered what: one student, or a class."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from datetime import UTC, datetime

import numpy as np

from app.classes.model import SchoolClass
from app.core.database import Connection
from app.practice.records import to_microseconds
from app.practice.rewriting import StudentRecord, read_students, unknown_student
from app.practice.tutor import Fit, Tutor
from app.reports.cells import help_needed, student_rows
from app.reports.estimates import DECIMALS
from app.reports.grid import STATUSES, Grid
from app.reports.messages import ClassMastery, HelpNeeded, StudentMastery, StudentRow, TopicSummary
from app.reports.scope import Columns, columns_for

CELLS_AT_ONCE = 1_200  # a few milliseconds' work, after which other requests get their turn


async def student_mastery(
    db: Connection, tutor: Tutor, student: str, chapters: Sequence[str] = ()
) -> StudentMastery:
    """On these chapters, or else on those that the student has started."""
    fit = await tutor.refresh(db)
    found = list((await read_students(db, [student])).values())
    if not found:
        raise unknown_student(student)
    columns = await columns_for(db, tutor, chapters, found)
    [grid] = [grid async for grid in _grids(tutor, fit, columns, found)]
    [row] = student_rows(grid)
    return {
        "student": student,
        "name": row["name"],
        "priors": fit.priors is not None,
        "chapters": columns.chapter_names(),
        "topics": row["topics"],
        "needs_help": _most_pressing_first(help_needed(grid)),
    }


async def class_mastery(
    db: Connection, tutor: Tutor, school_class: SchoolClass, chapters: Sequence[str] = ()
) -> ClassMastery:
    """On these chapters, or else those set for the class, or else those its students started."""
    fit = await tutor.refresh(db)
    found = await read_students(db, (member.id for member in school_class.students))
    students = [found[member.id] for member in school_class.students if member.id in found]
    columns = await columns_for(db, tutor, chapters or school_class.chapters, students)
    rows: list[StudentRow] = []
    needs: list[HelpNeeded] = []
    totals = _Totals(columns)
    async for grid in _grids(tutor, fit, columns, students):
        rows += student_rows(grid)
        needs += help_needed(grid)
        totals.add(grid)
    return {
        "id": school_class.id,
        "name": school_class.name,
        "priors": fit.priors is not None,
        "chapters": columns.chapter_names(),
        "topics": [totals.summary(column) for column in range(len(columns))],
        "students": rows,
        "needs_help": _most_pressing_first(needs),
    }


async def _grids(
    tutor: Tutor, fit: Fit, columns: Columns, students: Sequence[StudentRecord]
) -> AsyncIterator[Grid]:
    now, size = to_microseconds(datetime.now(UTC)), CELLS_AT_ONCE // (len(columns) + 1) + 1
    for start in range(0, len(students), size):
        batch, posteriors = students[start : start + size], []
        for student in batch:
            if posterior := fit.posterior(student.row, student.records):
                posteriors.append(posterior)
                await asyncio.sleep(0)  # after a new fit, that was a replay of the whole history
        yield Grid(tutor, fit, columns, batch, posteriors, now)
        await asyncio.sleep(0)


def _most_pressing_first(needs: Iterable[HelpNeeded]) -> list[HelpNeeded]:
    return sorted(needs, key=lambda need: (need["old"], need["recent_score"]))


class _Totals:
    """Each topic's figures, summed over the students."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._statuses = np.zeros((len(columns), len(STATUSES)), np.int64)
        self._answers, self._started = np.zeros((2, len(columns)), np.int64)
        self._estimates = np.zeros(len(columns))

    def add(self, grid: Grid) -> None:
        self._statuses += (grid.status[..., None] == np.arange(len(STATUSES))).sum(axis=0)
        self._answers += grid.counts.sum(axis=0)
        self._started += (grid.counts > 0).sum(axis=0)
        self._estimates += grid.chances[0].sum(axis=0, where=grid.counts > 0)

    def summary(self, column: int) -> TopicSummary:
        chapter, topic = self._columns.topics[column]
        not_started, learning, struggling, mastered, slipping = self._statuses[column].tolist()
        total, started = self._estimates.item(column), self._started.item(column)
        return {
            "chapter": chapter.id,
            "topic": topic.id,
            "title": topic.title,
            "answer_count": self._answers.item(column),
            "estimate": round(total / started, DECIMALS) if started else None,
            "not_started": not_started,
            "learning": learning,
            "struggling": struggling,
            "mastered": mastered,
            "slipping": slipping,
        }
