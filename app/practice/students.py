"""Reading and locking students' whole records, for everything but a practice call."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from app.core.database import Connection, Row
from app.core.errors import NotFound
from app.practice.records import (
    RECORD,
    Records,
    level_of,
    unpack,
    unpack_levels,
)

# The score in force for the answer `a`: its last correction's, which is null if it is void.
SCORE_IN_FORCE = """
    (SELECT CASE WHEN count(*) = 0 THEN a.score
                 ELSE (array_agg(c.score ORDER BY number DESC))[1] END
     FROM corrections c WHERE c.student = a.student AND c.answer_id = a.id)
"""


@dataclass(slots=True)
class StudentRecord:
    """A row of `students` with its history."""

    row: Row
    records: Records
    validated: set[int]

    @property
    def stamp(self) -> tuple[int, int]:
        """Changes with every write about the student."""
        return self.row["epoch"], self.row["version"]


def unknown_student(student: str) -> NotFound:
    return NotFound("unknown_student", f"There is no student '{student}'.")


async def read_students(db: Connection, students: Iterable[str]) -> dict[str, StudentRecord]:
    """Those that exist, in one statement."""
    rows = await db.fetch(
        """
        SELECT s.*, (SELECT string_agg(records, '' ORDER BY page) FROM history_pages
                     WHERE student = s.id) AS pages
        FROM students s WHERE id = ANY($1)
        """,
        list(students),
    )
    return {
        row["id"]: StudentRecord(row, unpack(row["pages"]), unpack_levels(row["validated"]))
        for row in rows
    }


async def lock_students(
    db: Connection, students: Collection[str], *, create: bool = False
) -> dict[str, StudentRecord]:
    """Hold those that exist until the transaction ends. Their practice calls wait for that."""
    # Always in order of id, so that two transactions cannot deadlock.
    if create:
        await db.execute(
            """
            INSERT INTO students (id) SELECT id FROM unnest($1::text[]) AS id
            ORDER BY id COLLATE "C"
            ON CONFLICT (id) DO UPDATE SET name = NULL WHERE false  -- only locks the row
            """,
            list(students),
        )
        return await read_students(db, students)
    rows = await db.fetch(
        "SELECT id FROM students WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE", list(students)
    )
    return await read_students(db, (row["id"] for row in rows))


async def replay_log(db: Connection, students: Collection[str]) -> dict[str, Records]:
    """Each student's records as their log gives them, corrections applied, in no order."""
    rows = await db.fetch(
        f"""
        SELECT student, array_agg((extract(epoch FROM at) * 1000000)::bigint) AS at,
            array_agg(score) AS score, array_agg(sequence) AS sequence,
            array_agg(topic_key) AS topic_key, array_agg(difficulty) AS difficulty,
            array_agg(coalesce(exercise_key, 0)) AS exercise, array_agg(focus) AS focus
        FROM (SELECT student, at, sequence, topic_key, difficulty, exercise_key, focus,
                  {SCORE_IN_FORCE} AS score
              FROM answers a WHERE student = ANY($1) OFFSET 0) AS scored
        WHERE score IS NOT NULL GROUP BY student
        """,
        list(students),
    )
    replayed = dict.fromkeys(students, unpack(None))
    for row in rows:
        records = replayed[row["student"]] = np.zeros(len(row["at"]), RECORD)
        records["level"] = level_of(np.array(row["topic_key"]), np.array(row["difficulty"]))
        for name in ("at", "score", "sequence", "exercise", "focus"):
            records[name] = row[name]
    return replayed
