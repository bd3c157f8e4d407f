"""Grading and recording a student's answer to an attempt."""

import numpy as np

from app.catalogue.exercises import Content, Grade, Shuffle, grade, reveal
from app.catalogue.outline import Outline
from app.core.database import Connection, Row
from app.core.errors import Conflict, Invalid, NotFound
from app.practice.messages import Outcome, Submission
from app.practice.records import RECORD, level_of, pack_levels, to_datetime, unpack_levels
from app.practice.serving import next_for, offer
from app.practice.syllabus import Place
from app.practice.tutor import Tutor
from app.practice.validating import earned, name_of, unlocked_by
from app.practice.visit import BY_ATTEMPT, Step, Visit, visiting

_RECORD = """
    closed AS (
        DELETE FROM attempts USING claimed
        WHERE student = $1 AND attempts.id = {0} RETURNING attempts.*
    ), logged AS (
        INSERT INTO answers (student, id, sequence, at, topic_key, difficulty, exercise_key,
            exercise_version, request, shuffle, why, focus, score, skipped, response)
        SELECT $1, id, $4, {1}, topic_key, difficulty, exercise_key,
            exercise_version, request, shuffle, why, focus, {2}, {3}, {4} FROM closed
    ), packed AS (
        INSERT INTO history_pages (student, page, records) SELECT $1, {5}, {6} FROM claimed
        ON CONFLICT (student, page) DO UPDATE SET records = excluded.records
    )
"""
_VALIDATE = """
    validation AS (
        INSERT INTO validations (student, topic_key, difficulty, answer_id, at, threshold, fit_id)
        SELECT $1, topic_key, difficulty, id, {0}, {1}, $8 FROM closed
    )
"""
_DISCARD = """
    closed AS (
        UPDATE attempts SET discarded = true, offered_for = NULL FROM claimed
        WHERE student = $1 AND attempts.id = {0} RETURNING 1
    )
"""


async def answer_attempt(
    db: Connection,
    tutor: Tutor,
    student: str,
    attempt: str,
    submission: Submission,
    *,
    key_hash: bytes | None,
) -> Outcome:
    """`key_hash` is checked within the read. It is None if the door has let the caller in."""

    async def work(visit: Visit) -> tuple[Outcome, str]:
        if visit.row["attempt"] is None:
            return await _as_first_graded(visit, attempt, submission)
        if visit.row["discarded"]:
            if not submission.discard:
                raise Conflict("already_answered", f"Attempt '{attempt}' was discarded.")
            return _ungraded(attempt), visit.row["request"]
        return await _close(visit, attempt, submission), visit.row["request"]

    outcome, request = await visiting(db, tutor, student, key_hash, BY_ATTEMPT, attempt, work)
    if submission.next and "next" not in outcome:
        outcome["next"] = await next_for(db, tutor, student, request, None, strict=False)
    return outcome


async def _close(visit: Visit, attempt: str, submission: Submission) -> Outcome:
    if submission.discard:
        outcome, steps = _ungraded(attempt), [Step(_DISCARD, (attempt,))]
    else:
        outcome, steps = await _record(visit, attempt, submission)
    # If this attempt is no longer the one on offer, its request may have another open already.
    if submission.next and visit.row["offered_for"]:
        plan = await visit.tutor.plan(visit.db, visit.row["request"])
        outcome["next"], opening = await offer(visit, plan)
        steps += opening
    await visit.commit(*steps)
    return outcome


async def _record(visit: Visit, attempt: str, submission: Submission) -> tuple[Outcome, list[Step]]:
    row, tutor, learner = visit.row, visit.tutor, visit.learner
    content = await tutor.catalogue.content(visit.db, row["exercise_key"], row["exercise_version"])
    chapter = await tutor.catalogue.outline_by_key(visit.db, row["chapter_key"])
    graded = _grade(content, row["shuffle"], submission)
    level, at = level_of(row["topic_key"], row["difficulty"]), to_datetime(visit.now)
    _learn(visit, level, graded.score)

    outcome, timeline = _outcome(attempt, graded), learner.timeline
    logged = attempt, at, graded.score, submission.skip, submission.response
    steps = [Step(_RECORD, (*logged, *timeline.last_page()))]
    validated = unpack_levels(learner.validated)
    if level not in validated and earned(
        tutor, visit.fit, chapter, [level], timeline, learner.posterior
    ):
        learner.validated = pack_levels([*validated, level])
        steps.append(Step(_VALIDATE, (at, chapter.threshold)))
        _celebrate(outcome, visit, chapter, row)
    return outcome, steps


def _learn(visit: Visit, level: int, score: float) -> None:
    """Add the answer to the learner in memory."""
    row, learner, now, priors = visit.row, visit.learner, visit.now, visit.fit.priors
    timeline, topic, exercise = learner.timeline, row["topic_key"], row["exercise_key"]
    fresh = exercise not in timeline.just_seen(level, now)
    ends_break = priors and timeline.is_old(topic, now - visit.tutor.long_break)
    learner.ahead_of_database = True
    learner.last_sequence += 1
    record = now, score, learner.last_sequence, level, exercise, fresh, row["focus"], 0
    timeline.extend(np.array([record], RECORD))
    if ends_break:
        learner.posterior = visit.fit.replay(timeline.records)
    elif priors and learner.posterior:
        difficulty = row["difficulty"]
        learner.posterior = priors.update(
            learner.posterior, topic, difficulty, exercise, score, fresh
        )


async def _as_first_graded(
    visit: Visit, attempt: str, submission: Submission
) -> tuple[Outcome, str]:
    """A retry gets the first reply again."""
    db, catalogue = visit.db, visit.tutor.catalogue
    row = await db.fetchrow(
        """
        SELECT a.*, t.chapter_key,
            EXISTS (SELECT FROM validations WHERE student = $1 AND answer_id = $2) AS validates
        FROM answers a JOIN topics t ON t.key = a.topic_key
        WHERE a.student = $1 AND a.id = $2 AND a.request IS NOT NULL
        """,
        visit.learner.id,
        attempt,
    )
    if row is None:
        raise NotFound("unknown_attempt", f"This student has no attempt '{attempt}'.")
    if not _is_same(row, submission):
        raise Conflict("already_answered", f"Attempt '{attempt}' already has a different answer.")
    content = await catalogue.content(db, row["exercise_key"], row["exercise_version"])
    outcome = _outcome(attempt, _grade(content, row["shuffle"], submission))
    if row["validates"]:
        _celebrate(outcome, visit, await catalogue.outline_by_key(db, row["chapter_key"]), row)
    return outcome, row["request"]


def _is_same(answer: Row, submission: Submission) -> bool:
    if answer["skipped"]:
        return submission.skip
    if answer["response"] is not None:
        return bool(submission.response == answer["response"])
    return bool(submission.score == answer["score"])


def _grade(content: Content, shuffle: Shuffle, submission: Submission) -> Grade:
    if submission.skip:
        return reveal(content, shuffle)
    if submission.score is None:
        return grade(content, shuffle, submission.response)
    if content["type"] != "external":
        detail = f"score: Bachot grades this {content['type']} exercise. Send a `response`."
        raise Invalid("score_not_allowed", detail)
    return Grade(submission.score, [], None, None, [])


def _outcome(attempt: str, graded: Grade) -> Outcome:
    return {
        "id": attempt,
        "correct": graded.score == 1,
        "score": graded.score,
        "solution": graded.solution,
        "explanation": graded.explanation,
        "parts": graded.parts,
        "feedback": graded.feedback,
        "validated": [],
        "unlocked": [],
    }


def _ungraded(attempt: str) -> Outcome:
    return {**_outcome(attempt, Grade(0, [], None, None, [])), "correct": None, "score": None}


def _celebrate(outcome: Outcome, visit: Visit, chapter: Outline, answer: Row) -> None:
    topic, difficulty = chapter.topics_by_key[answer["topic_key"]], answer["difficulty"]
    level, validated = level_of(topic.key, difficulty), unpack_levels(visit.learner.validated)
    outcome["validated"] = [name_of(Place(chapter, topic, difficulty))]
    outcome["unlocked"] = unlocked_by(visit.tutor, chapter, level, validated)
