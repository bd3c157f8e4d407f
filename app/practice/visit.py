"""A practice call's dealings with the database: one read, then at most one write.

The write goes through only if the student's version is still the one that was read; otherwise
the call starts again. So there is no lock to hold and no transaction to open.
"""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeVar

import asyncpg

from app.access.keys import KEY_IS_VALID, invalid_key
from app.core.database import Connection, Row
from app.core.errors import Conflict, Unavailable
from app.practice.learner import Learner
from app.practice.records import PAGE_RECORDS, unpack
from app.practice.timeline import Timeline
from app.practice.tutor import Fit, Tutor

TRIES = 100  # each one lost means that another call for the same student got through
Reply = TypeVar("Reply")

_READ = f"""
    SELECT site.catalogue_version, $1::bytea IS NULL OR {KEY_IS_VALID} AS authorised,
        CASE WHEN s.posterior_fit_id = coming_fit_id THEN coming_fit_id ELSE fit_id END AS fit_id,
        s.version, s.epoch, s.last_sequence, s.last_served, s.validated,
        s.posterior, s.posterior_fit_id,
        (SELECT string_agg(records, '' ORDER BY page) FROM history_pages
         WHERE student = $2 AND page >= CASE WHEN s.epoch = $3 THEN $4 ELSE 0 END) AS pages,
        a.id AS attempt, a.request, a.offered_for, a.chapter_key, a.topic_key, a.difficulty,
        a.exercise_key, a.exercise_version, a.shuffle, a.focus, a.discarded, {{why}}
    FROM site
    LEFT JOIN students s ON s.id = $2
    LEFT JOIN attempts a ON a.student = $2 AND {{match}} = $5
"""
BY_REQUEST = _READ.format(match="a.offered_for", why="a.why")
BY_ATTEMPT = _READ.format(match="a.id", why="NULL")

_CLAIM = """
    WITH claimed AS (
        UPDATE students SET version = version + 1, active_at = now(), last_sequence = $4,
            last_served = $5, validated = $6, posterior_fit_id = $8,
            posterior = CASE WHEN $8::int IS NOT NULL THEN coalesce($7, posterior) END
        WHERE id = $1 AND epoch = $2 AND version = $3
        RETURNING id
    )
"""


class Step(NamedTuple):
    """Part of the write: common table expressions that depend on `claimed`, and their values.

    `$1` is the student, `{0}`, `{1}`... stand for the values, and `closed` must name the step,
    if any, that takes an attempt off offer.
    """

    sql: str
    values: tuple[Any, ...]


class Overtaken(Exception):
    """Another call changed the student between our read and our write."""


@dataclass(slots=True)
class Visit:
    db: Connection
    tutor: Tutor
    fit: Fit
    learner: Learner
    row: Row  # holds the attempt that was looked for, in columns that are null if there is none
    now: int

    async def commit(self, *steps: Step) -> None:
        """Durably store the steps and the learner, all or nothing."""
        learner = self.learner
        if self.row["version"] is None:
            await self.db.execute(
                "INSERT INTO students (id) VALUES ($1) ON CONFLICT DO NOTHING", learner.id
            )
            raise Overtaken
        is_stored = self.row["posterior_fit_id"] == self.fit.id and not learner.ahead_of_database
        posterior = None if is_stored else learner.posterior
        try:
            claimed = await self.db.fetchval(
                _statement(tuple((step.sql, len(step.values)) for step in steps)),
                learner.id,
                learner.epoch,
                learner.version,
                learner.last_sequence,
                learner.last_served,
                learner.validated,
                posterior and posterior.to_bytes(),
                self.fit.id,
                *(value for step in steps for value in step.values),
            )
        except asyncpg.UniqueViolationError as error:
            if error.constraint_name != "answers_pkey":
                raise
            detail = f"An imported answer already has the id '{self.row['attempt']}'."
            raise Conflict("already_answered", detail) from None
        if not claimed:
            raise Overtaken
        learner.ahead_of_database = False


async def visiting(
    db: Connection,
    tutor: Tutor,
    student: str,
    key_hash: bytes | None,
    read: str,
    attempt: str | bytes,
    work: Callable[[Visit], Awaitable[Reply]],
) -> Reply:
    """Run `work` on the student as they are now, until no other call overtakes it."""
    for _ in range(TRIES):
        kept = tutor.learners.take(student)
        epoch, page = (kept.epoch, len(kept.timeline) // PAGE_RECORDS) if kept else (None, 0)
        [row] = await db.fetch(read, key_hash, student, epoch, page, attempt)
        if not row["authorised"]:
            raise invalid_key()
        fit = await tutor.catch_up(db, row)
        learner = _learner(student, row, kept, fit)
        try:
            return await work(Visit(db, tutor, fit, learner, row, _now(learner)))
        except Overtaken:
            continue
        finally:
            if row["version"] is not None and not learner.ahead_of_database:
                tutor.learners.keep(learner)
    raise Unavailable("student_busy", "Too many calls at once for this student. Try again.")


def _learner(student: str, row: Row, kept: Learner | None, fit: Fit) -> Learner:
    records = unpack(row["pages"])
    if kept and kept.epoch == row["epoch"]:
        learner = kept
        if len(later := records[len(kept.timeline) % PAGE_RECORDS :]):
            learner.timeline.extend(later)
    else:
        learner = Learner(student, row["epoch"], Timeline(records))
    if row["version"] is not None:
        learner.version = row["version"]
        learner.last_sequence = row["last_sequence"]
        learner.last_served = row["last_served"]
        learner.validated = row["validated"]
    learner.posterior = fit.posterior(row, learner.timeline.records)
    return learner


def _now(learner: Learner) -> int:
    """Never before the last answer, so that a history stays in order when clocks disagree."""
    now, records = time.time_ns() // 1000, learner.timeline.records
    return max(now, records["at"].item(-1)) if len(records) else now


@cache
def _statement(steps: tuple[tuple[str, int], ...]) -> str:
    parts, used = [_CLAIM], 8
    for sql, count in steps:
        parts.append(sql.format(*(f"${used + number}" for number in range(1, count + 1))))
        used += count
    return ", ".join(parts) + " SELECT count(*) FROM claimed"
