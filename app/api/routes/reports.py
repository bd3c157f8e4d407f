from typing import Annotated, Literal

import orjson
from fastapi import APIRouter, Query, Response

from app.api.parameters import DEFAULT_LIMIT, ClassId, Cursor, Limit, StudentId
from app.api.routing import site_router
from app.classes.store import get_class
from app.core import limits
from app.core.errors import Invalid
from app.core.fields import Id
from app.records import answers
from app.reports import mastery
from app.reports.messages import ClassMastery, StudentMastery
from app.reports.scope import topic_in
from app.web.service import Db, TheTutor

students, classes = site_router("Students"), site_router("Classes")

Chapters = Annotated[
    list[Id],
    Query(
        alias="chapter",
        default_factory=list,
        max_length=limits.CHAPTERS_PER_REQUEST,
        description="Repeat it for each chapter.",
    ),
]


def _json(report: object) -> Response:
    """Skips FastAPI's validation of the reply, which would cost more than making it."""
    return Response(orjson.dumps(report, option=orjson.OPT_UTC_Z), media_type="application/json")


@students.get("/students/{student}/mastery", response_model=StudentMastery)
async def student_mastery(
    db: Db, tutor: TheTutor, student: StudentId, chapters: Chapters
) -> Response:
    """Where the student stands on each topic. By default, in the chapters that they started."""
    return _json(await mastery.student_mastery(db, tutor, student, chapters))


@students.get("/students/{student}/answers", response_model=answers.AnswerPage)
async def student_answers(
    db: Db,
    tutor: TheTutor,
    student: StudentId,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
    chapter: Annotated[Id | None, Query(description="Only this chapter.")] = None,
    topic: Annotated[Id | None, Query(description="Only this topic of `chapter`.")] = None,
    order: Literal["oldest", "newest"] = "oldest",
) -> Response:
    """The student's answers, with the score in force, what was served and why."""
    keys = None
    if chapter:
        await tutor.refresh(db)
        if topic:
            keys = [(await topic_in(db, tutor, chapter, topic))[1].key]
        else:
            keys = list((await tutor.catalogue.outline(db, chapter)).topics_by_key)
    elif topic:
        raise Invalid("invalid_request", "topic: also send the `chapter` that it is in.")
    page = await answers.student_answers(
        db, student, limit=limit, cursor=cursor, topic_keys=keys, newest_first=order == "newest"
    )
    return _json(page)


@classes.get("/classes/{class}/mastery", response_model=ClassMastery)
async def class_mastery(db: Db, tutor: TheTutor, class_id: ClassId, chapters: Chapters) -> Response:
    """The student-by-topic grid, a summary of each topic, and who needs help.

    By default it covers the chapters set for the class, or else those that its students started.
    """
    return _json(await mastery.class_mastery(db, tutor, await get_class(db, class_id), chapters))


router = APIRouter()
router.include_router(students)
router.include_router(classes)
