"""Recreating every student's derived state from the log."""

from collections.abc import Callable

from pydantic import BaseModel

from app.core.database import Connection, transaction
from app.practice.rewriting import rewrite
from app.practice.students import lock_students, replay_log
from app.practice.tutor import Tutor

BATCH_STUDENTS = 50  # few enough that a student who is practising hardly waits


class Rebuilt(BaseModel):
    students: int = 0
    answers: int = 0
    changed: int = 0  # students whose stored state differed from their log


async def rebuild(
    db: Connection, tutor: Tutor, progress: Callable[[float], None] = lambda _: None
) -> Rebuilt:
    """Validations are replayed, never decided again: they depend on the rules of their day."""
    total, report, after = await db.fetchval("SELECT count(*) FROM students"), Rebuilt(), ""
    while rows := await db.fetch(
        "SELECT id FROM students WHERE id > $1 ORDER BY id LIMIT $2", after, BATCH_STUDENTS
    ):
        async with transaction(db):
            fit = await tutor.refresh(db)
            locked = await lock_students(db, [row["id"] for row in rows])
            histories = await replay_log(db, locked)
            results = await rewrite(db, tutor, fit, locked, histories)
        report.students += len(locked)
        report.answers += sum(map(len, histories.values()))
        report.changed += sum(result.changed for result in results.values())
        after = rows[-1]["id"]
        progress(report.students / max(total, report.students, 1))
    return report
