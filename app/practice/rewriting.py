"""Changing students' histories other than at the end: imports, merges, corrections, rebuilds.

In one transaction: lock the students, change their log, then `rewrite` their records.
"""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from app.catalogue.outline import Outline
from app.core.database import Connection, Row
from app.core.errors import NotFound
from app.practice.messages import LevelName
from app.practice.records import (
    PAGE_RECORDS,
    RECORD,
    Records,
    difficulty_of,
    in_order,
    level_of,
    pack_levels,
    to_datetime,
    topic_of,
    unpack,
    unpack_levels,
)
from app.practice.syllabus import Place
from app.practice.timeline import Timeline
from app.practice.tutor import Fit, Tutor
from app.practice.validating import earned, name_of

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


class Rewritten(NamedTuple):
    changed: bool  # whether the records or validated levels differ from those stored before
    validated: list[LevelName]  # newly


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


async def rewrite(
    db: Connection,
    tutor: Tutor,
    fit: Fit,
    locked: Mapping[str, StudentRecord],
    histories: Mapping[str, Records],
    *,
    validate_in: Iterable[Outline] = (),
) -> dict[str, Rewritten]:
    """Store these students' whole `histories`, in any order, and the state that follows.

    Validated levels are read back from the log. New ones are looked for only in `validate_in`.
    """
    chapters = {key: chapter for chapter in validate_in for key in chapter.topics_by_key}
    validated = await _validated_in_log(db, histories)
    results, students, pages, validations = {}, [], [], []
    for student, unsorted in histories.items():
        before, records = locked[student], in_order(unsorted)
        posterior, timeline = fit.replay(records), Timeline(records)
        candidates = defaultdict(list)
        for level in sorted(set(records["level"].tolist()) - validated[student]):
            if chapter := chapters.get(topic_of(level)):
                candidates[chapter].append(level)
        names = []
        for chapter, levels in candidates.items():
            for level in earned(tutor, fit, chapter, levels, timeline, posterior):
                topic, difficulty = chapter.topics_by_key[topic_of(level)], difficulty_of(level)
                at = to_datetime(records["at"][timeline.positions(level)[-1]])
                validations.append((student, topic.key, difficulty, at, chapter.threshold, fit.id))
                validated[student].add(level)
                names.append(name_of(Place(chapter, topic, difficulty)))

        same_records = records.tobytes() == before.records.tobytes()
        results[student] = Rewritten(
            not same_records or validated[student] != before.validated, names
        )
        pages += [(student, *page) for page in _changed_pages(before.records, records)]
        students.append(
            (
                *(
                    student,
                    int(records["sequence"].max(initial=0)),
                    -(-len(records) // PAGE_RECORDS),
                ),
                *(pack_levels(validated[student]), posterior and posterior.to_bytes()),
            )
        )
        await asyncio.sleep(0)  # other requests get their turn during a long import
    await _store(db, fit, students, pages, validations)
    return results


async def _validated_in_log(db: Connection, students: Iterable[str]) -> dict[str, set[int]]:
    validated = defaultdict(set)
    for row in await db.fetch(
        "SELECT student, topic_key, difficulty FROM validations WHERE student = ANY($1)",
        list(students),
    ):
        validated[row["student"]].add(level_of(row["topic_key"], row["difficulty"]))
    return validated


def _changed_pages(before: Records, after: Records) -> Iterator[tuple[int, bytes]]:
    for page, start in enumerate(range(0, len(after), PAGE_RECORDS)):
        packed = after[start : start + PAGE_RECORDS].tobytes()
        if packed != before[start : start + PAGE_RECORDS].tobytes():
            yield page, packed


async def _store(
    db: Connection,
    fit: Fit,
    students: Sequence[tuple[object, ...]],
    pages: Sequence[tuple[object, ...]],
    validations: Sequence[tuple[object, ...]],
) -> None:
    await db.executemany(
        """
        WITH trimmed AS (DELETE FROM history_pages WHERE student = $1 AND page >= $3)
        UPDATE students SET version = version + 1, epoch = DEFAULT, validated = $4, posterior = $5,
            last_sequence = greatest(last_sequence, $2), posterior_fit_id = $6
        WHERE id = $1
        """,
        [(*student, fit.id) for student in students],
    )
    await db.executemany(
        """
        INSERT INTO history_pages (student, page, records) VALUES ($1, $2, $3)
        ON CONFLICT (student, page) DO UPDATE SET records = excluded.records
        """,
        pages,
    )
    await db.executemany(
        """
        INSERT INTO validations (student, topic_key, difficulty, at, threshold, fit_id)
        VALUES ($1, $2, $3, $4, $5, $6)
        """,
        validations,
    )
