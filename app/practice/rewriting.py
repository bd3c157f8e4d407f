"""Changing students' histories other than at the end: imports, merges, corrections, rebuilds.

In one transaction: lock the students, change their log, then `rewrite` their records.
"""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from app.catalogue.outline import Outline
from app.core.database import Connection
from app.practice.messages import LevelName
from app.practice.records import (
    PAGE_RECORDS,
    Records,
    difficulty_of,
    in_order,
    level_of,
    pack_levels,
    to_datetime,
    topic_of,
)
from app.practice.students import StudentRecord
from app.practice.syllabus import Place
from app.practice.timeline import Timeline
from app.practice.tutor import Fit, Tutor
from app.practice.validating import earned, name_of
from policies.priors import Posterior

Values = tuple[object, ...]


class Rewrite(NamedTuple):
    """The state that follows from a student's new history, ready to store."""

    basis: tuple[int, int]  # the `StudentRecord.stamp` that it was worked out from
    changed: bool  # whether the records or validated levels differ from those stored before
    validated: list[LevelName]  # newly
    student_row: Values
    page_rows: list[Values]
    validation_rows: list[Values]


async def rewrite(
    db: Connection,
    tutor: Tutor,
    fit: Fit,
    locked: Mapping[str, StudentRecord],
    histories: Mapping[str, Records],
    *,
    validate_in: Iterable[Outline] = (),
) -> dict[str, Rewrite]:
    """Store these students' whole `histories`, in any order, and the state that follows."""
    rewrites = await plan_rewrites(db, tutor, fit, locked, histories, validate_in)
    await store_rewrites(db, rewrites.values())
    return rewrites


async def plan_rewrites(
    db: Connection,
    tutor: Tutor,
    fit: Fit,
    students: Mapping[str, StudentRecord],
    histories: Mapping[str, Records],
    validate_in: Iterable[Outline],
) -> dict[str, Rewrite]:
    """The slow half, which needs no lock if each `basis` is checked under one before storing.

    Validated levels are read back from the log. New ones are looked for only in `validate_in`.
    """
    chapters = {key: chapter for chapter in validate_in for key in chapter.topics_by_key}
    logged, rewrites = await _validated_in_log(db, histories), {}
    for student, records in histories.items():
        rewrites[student] = _plan(
            tutor, fit, students[student], in_order(records), logged[student], chapters
        )
        await asyncio.sleep(0)  # other requests get their turn during a long import
    return rewrites


async def store_rewrites(db: Connection, rewrites: Collection[Rewrite]) -> None:
    await db.executemany(
        """
        WITH trimmed AS (DELETE FROM history_pages WHERE student = $1 AND page >= $3)
        UPDATE students SET version = version + 1, epoch = DEFAULT, validated = $4, posterior = $5,
            last_sequence = greatest(last_sequence, $2), posterior_fit_id = $6
        WHERE id = $1
        """,
        [each.student_row for each in rewrites],
    )
    await db.executemany(
        """
        INSERT INTO history_pages (student, page, records) VALUES ($1, $2, $3)
        ON CONFLICT (student, page) DO UPDATE SET records = excluded.records
        """,
        [row for each in rewrites for row in each.page_rows],
    )
    await db.executemany(
        """
        INSERT INTO validations (student, topic_key, difficulty, at, threshold, fit_id)
        VALUES ($1, $2, $3, $4, $5, $6)
        """,
        [row for each in rewrites for row in each.validation_rows],
    )


def _plan(
    tutor: Tutor,
    fit: Fit,
    before: StudentRecord,
    records: Records,
    validated: set[int],
    chapters_by_topic: Mapping[int, Outline],
) -> Rewrite:
    student, posterior, timeline = before.row["id"], fit.replay(records), Timeline(records)
    names: list[LevelName] = []
    validations: list[Values] = []
    for chapter, level in _earned(tutor, fit, timeline, posterior, validated, chapters_by_topic):
        topic, difficulty = chapter.topics_by_key[topic_of(level)], difficulty_of(level)
        at = to_datetime(records["at"][timeline.positions(level)[-1]])
        validations.append((student, topic.key, difficulty, at, chapter.threshold, fit.id))
        names.append(name_of(Place(chapter, topic, difficulty)))
        validated.add(level)
    last_sequence = int(records["sequence"].max(initial=0))
    page_count = -(-len(records) // PAGE_RECORDS)
    packed = pack_levels(validated), posterior and posterior.to_bytes()
    return Rewrite(
        basis=before.stamp,
        changed=records.tobytes() != before.records.tobytes() or validated != before.validated,
        validated=names,
        student_row=(student, last_sequence, page_count, *packed, fit.id),
        page_rows=[(student, *page) for page in _changed_pages(before.records, records)],
        validation_rows=validations,
    )


def _earned(
    tutor: Tutor,
    fit: Fit,
    timeline: Timeline,
    posterior: Posterior | None,
    validated: set[int],
    chapters_by_topic: Mapping[int, Outline],
) -> list[tuple[Outline, int]]:
    candidates = defaultdict(list)
    for level in sorted(set(timeline.records["level"].tolist()) - validated):
        if chapter := chapters_by_topic.get(topic_of(level)):
            candidates[chapter].append(level)
    return [
        (chapter, level)
        for chapter, levels in candidates.items()
        for level in earned(tutor, fit, chapter, levels, timeline, posterior)
    ]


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
