"""Stored fits, and which is in use. Running servers follow at their next request."""

from collections.abc import Callable
from datetime import datetime

from pydantic import BaseModel

from app.core.database import Connection, transaction
from app.core.errors import Conflict, NotFound
from app.practice.rewriting import read_students
from app.practice.tutor import Tutor

BATCH_STUDENTS = 200


class StoredFit(BaseModel):
    id: int
    created_at: datetime
    active: bool
    auc: float
    log_loss: float
    calibration_error: float
    learned_answers: int


async def list_fits(db: Connection) -> list[StoredFit]:
    rows = await db.fetch(
        "SELECT id, created_at, id IS NOT DISTINCT FROM fit_id AS active, report"
        " FROM fits, site ORDER BY id"
    )
    return [StoredFit.model_validate({**row, **row["report"]}) for row in rows]


async def activate(db: Connection, fit_id: int) -> None:
    async with transaction(db):
        in_use = await db.fetchval("SELECT fit_id FROM site FOR UPDATE")
        if in_use == fit_id:
            return
        found = await db.fetchval(
            "UPDATE fits SET activated_at = now(), replaced_fit_id = $2 WHERE id = $1 RETURNING id",
            fit_id,
            in_use,
        )
        if found is None:
            raise NotFound("unknown_fit", f"There is no fit {fit_id}. See `bachot fits list`.")
        await db.execute("UPDATE site SET fit_id = $1", fit_id)


async def roll_back(db: Connection) -> int | None:
    """Go back to what the fit in use replaced, which may be no priors at all."""
    row = await db.fetchrow(
        "UPDATE site SET fit_id = replaced_fit_id FROM fits WHERE id = fit_id RETURNING fit_id"
    )
    if row is None:
        raise Conflict("no_active_fit", "No fit is in use, so there is nothing to roll back.")
    fit_id: int | None = row["fit_id"]
    return fit_id


async def refresh_posteriors(
    db: Connection, tutor: Tutor, progress: Callable[[float], None] = lambda _: None
) -> None:
    """Work out each student's posterior under the fit in use, so that no request has to."""
    fit = await tutor.refresh(db)
    if fit.priors is None:
        return
    rows = await db.fetch(
        "SELECT id FROM students WHERE posterior_fit_id IS DISTINCT FROM $1"
        " ORDER BY active_at DESC",
        fit.id,
    )
    for start in range(0, len(rows), BATCH_STUDENTS):
        batch = await read_students(db, (row["id"] for row in rows[start : start + BATCH_STUDENTS]))
        stored = [
            (name, found.row["epoch"], found.row["version"], posterior.to_bytes(), fit.id)
            for name, found in sorted(batch.items())
            if (posterior := fit.replay(found.records))
        ]
        # A student who has practised meanwhile has a newer posterior already.
        await db.executemany(
            "UPDATE students SET posterior = $4, posterior_fit_id = $5"
            " WHERE id = $1 AND epoch = $2 AND version = $3",
            stored,
        )
        progress(start / len(rows))
