"""The next exercise for a student."""

import secrets
from copy import copy
from typing import Any

from app.catalogue.exercises import Content, Shuffle, draw_shuffle, serve
from app.catalogue.outline import ExerciseEntry, Outline
from app.core.database import Connection
from app.practice.choosing import Pick, choose
from app.practice.messages import Next, NextRequest, Served
from app.practice.plan import Plan, canonical, digest_of
from app.practice.tutor import Tutor
from app.practice.visit import BY_REQUEST, Step, Visit, visiting

# Counting `closed` makes it run first, which frees the request for the new attempt.
_OPEN = """
    opened AS (
        INSERT INTO attempts (student, id, request, offered_for, chapter_key, topic_key,
            difficulty, exercise_key, exercise_version, shuffle, why, focus)
        SELECT $1, {0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}, {10}
        FROM claimed, (SELECT count(*) FROM closed) AS after_closing
    )
"""
_WITHDRAW = """
    closed AS (
        UPDATE attempts SET offered_for = NULL FROM claimed
        WHERE student = $1 AND attempts.id = {0} RETURNING 1
    )
"""


async def next_exercise(
    db: Connection, tutor: Tutor, student: str, request: NextRequest, *, key_hash: bytes | None
) -> Next:
    """`key_hash` is checked within the read. It is None if the door has let the caller in."""
    return await next_for(db, tutor, student, canonical(request), key_hash, strict=True)


async def next_for(
    db: Connection,
    tutor: Tutor,
    student: str,
    request_text: str,
    key_hash: bytes | None,
    *,
    strict: bool,
) -> Next:
    """Unless `strict`, chapters retired since the request was first made are passed over."""

    async def work(visit: Visit) -> Next:
        plan = await tutor.plan(db, request_text)
        if strict and plan.fault:
            raise copy(plan.fault)
        if still_open := await _still_open(visit):
            return still_open
        reply, opening = await offer(visit, plan)
        withdrawal = Step(_WITHDRAW, (visit.row["attempt"],))
        if opening or visit.row["attempt"]:
            await visit.commit(withdrawal, *opening)
        return reply

    return await visiting(db, tutor, student, key_hash, BY_REQUEST, digest_of(request_text), work)


async def offer(visit: Visit, plan: Plan) -> tuple[Next, list[Step]]:
    """Choose an exercise, and give the step that opens its attempt, if there is one."""
    tutor = visit.tutor
    pick = choose(tutor, visit.fit, plan, visit.learner, visit.now)
    if not isinstance(pick, Pick):
        return pick, []
    chapter, exercise = pick.place.chapter, pick.exercise
    content = await tutor.catalogue.content(visit.db, exercise.key, exercise.version)
    attempt, shuffle = secrets.token_hex(12), draw_shuffle(content, tutor.random)
    visit.learner.last_served = exercise.key
    values = (
        *(attempt, plan.text, plan.digest, chapter.key, exercise.topic_key, exercise.difficulty),
        *(exercise.key, exercise.version, shuffle, pick.why, pick.focus),
    )
    shown = _shown(chapter, exercise, content, shuffle)
    reply: Served = {"status": "exercise", "attempt": attempt, "exercise": shown, "why": pick.why}
    return reply, [Step(_OPEN, values)]


async def _still_open(visit: Visit) -> Served | None:
    """The attempt on offer for this request, unless its exercise has changed since."""
    row, catalogue = visit.row, visit.tutor.catalogue
    if row["attempt"] is None:
        return None
    chapter = await catalogue.outline_by_key(visit.db, row["chapter_key"])
    exercise = chapter.exercises_by_key[row["exercise_key"]]
    as_served = row["exercise_version"], row["topic_key"], row["difficulty"]
    as_it_is = exercise.version, exercise.topic_key, exercise.difficulty
    if chapter.retired or exercise.retired or as_it_is != as_served:
        return None
    content = await catalogue.content(visit.db, exercise.key, exercise.version)
    shown = _shown(chapter, exercise, content, row["shuffle"])
    return {"status": "exercise", "attempt": row["attempt"], "exercise": shown, "why": row["why"]}


def _shown(
    chapter: Outline, exercise: ExerciseEntry, content: Content, shuffle: Shuffle
) -> dict[str, Any]:
    return {
        "id": exercise.id,
        "chapter": chapter.id,
        "topic": chapter.topics_by_key[exercise.topic_key].id,
        "difficulty": exercise.difficulty,
        "type": exercise.type,
        **serve(content, shuffle),
    }
