from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from app.web.service import Db

router = APIRouter(tags=["Operations"], generate_unique_id_function=lambda route: route.name)


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
async def alive() -> Health:
    """The process is running."""
    return Health()


@router.get("/readyz")
async def ready(db: Db) -> Health:
    """The process can reach its database."""
    await db.execute("SELECT FROM site")
    return Health()
