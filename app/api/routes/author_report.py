from app.api.parameters import ChapterId
from app.api.routing import site_router
from app.reports.authors import AuthorReport, author_report
from app.web.service import Db, TheTutor

router = site_router("Chapters")


@router.get("/chapters/{chapter}/report")
async def chapter_report(db: Db, tutor: TheTutor, chapter: ChapterId) -> AuthorReport:
    """Exercises that look wrong.

    Nearly everyone fails, strong students do no better than weak ones, or the difficulty tag
    disagrees with the answers.
    """
    return await author_report(db, tutor, chapter)
