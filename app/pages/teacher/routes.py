"""Every page under /teacher."""

from fastapi import APIRouter

from app.pages.teacher import chapters, classes, students

router = APIRouter()
for area in (classes, students, chapters):
    router.include_router(area.router)
