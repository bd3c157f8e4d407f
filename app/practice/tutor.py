"""What a process knows between requests: the site's rules, and caches keyed by version."""

import random
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache

from app.catalogue.cache import Catalogue
from app.catalogue.outline import Outline
from app.core.database import Connection, Row
from app.core.settings import Settings
from app.practice.learner_cache import LearnerCache
from app.practice.messages import NextRequest
from app.practice.plan import Plan
from app.practice.records import DAY, Records, difficulty_of, since_last_break, topic_of
from app.practice.rules import Rules
from app.practice.syllabus import Syllabus
from policies.base import Mode
from policies.priors import Posterior, Priors

CACHED_ARMS = 30_000  # about 15 MB, for syllabuses and again for plans


class Fit:
    """The priors in use, if any, with the id that a student's stored posterior must match."""

    def __init__(self, fit_id: int | None, priors: Priors | None, long_break: int) -> None:
        self.id = fit_id
        self.priors = priors
        self._long_break = long_break

    def posterior(self, student: Row, records: Records) -> Posterior | None:
        """From a row of `students`: the stored one if it is current, else one worked out anew."""
        if self.priors and student["posterior_fit_id"] == self.id:
            return Posterior.from_bytes(student["posterior"])
        return self.replay(records)

    def replay(self, records: Records) -> Posterior | None:
        """What was answered before a long break on a topic says little of the student now."""
        if self.priors is None:
            return None
        records = records[since_last_break(records, self._long_break)]
        topic, difficulty = topic_of(records["level"]), difficulty_of(records["level"])
        return self.priors.replay(
            topic, difficulty, records["exercise"], records["score"], records["fresh"]
        )


class Tutor:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.long_break = round(settings.old_after_days * DAY)
        self.rules = Rules(settings)
        self.catalogue = Catalogue()
        self.rng = np.random.default_rng()
        self.random = random.Random()
        self.learners = LearnerCache()
        self._no_fit = Fit(None, None, self.long_break)
        self._fits: LRUCache[int, Fit] = LRUCache(2)  # the one in use, and one taking over
        self._syllabuses: LRUCache[tuple[object, ...], Syllabus] = LRUCache(CACHED_ARMS, _weight)
        self._plans: LRUCache[tuple[str, int], Plan] = LRUCache(
            CACHED_ARMS, lambda plan: _weight(plan.syllabus, len(plan.text) // 100)
        )

    async def refresh(self, db: Connection) -> Fit:
        """Bring the catalogue up to date, and return the fit in use."""
        [site] = await db.fetch("SELECT catalogue_version, fit_id FROM site")
        return await self.catch_up(db, site)

    async def catch_up(self, db: Connection, site: Row) -> Fit:
        """The same, for a caller that has already read the columns of `site`."""
        await self.catalogue.catch_up(db, site["catalogue_version"])
        return await self.fit(db, site["fit_id"])

    async def fit(self, db: Connection, fit_id: int | None) -> Fit:
        if fit_id is None or not self.settings.priors:
            return self._no_fit
        fit = self._fits.get(fit_id)
        if fit is None:
            stored = await db.fetchval("SELECT priors FROM fits WHERE id = $1", fit_id)
            fit = self._fits[fit_id] = Fit(fit_id, Priors.from_bytes(stored), self.long_break)
        return fit

    def syllabus(self, mode: Mode, chapters: Sequence[Outline]) -> Syllabus:
        name = (mode, *((chapter.key, chapter.version) for chapter in chapters))
        syllabus = self._syllabuses.get(name)
        if syllabus is None:
            syllabus = self._syllabuses[name] = Syllabus(mode, chapters)
        return syllabus

    async def plan(self, db: Connection, request_text: str) -> Plan:
        name = request_text, self.catalogue.version
        plan = self._plans.get(name)
        if plan is None:
            request = NextRequest.model_validate_json(request_text)
            policy = self.rules.policy(request.mode, request.policy)
            chapters = [await self.catalogue.outline(db, each) for each in request.chapters]
            in_use = sorted((c for c in chapters if not c.retired), key=lambda c: c.key)
            syllabus = self.syllabus(request.mode, in_use)
            plan = self._plans[name] = Plan(request, chapters, syllabus, policy)
        return plan


def _weight(syllabus: Syllabus, extra: int = 0) -> int:
    """Exercises count too, since a syllabus keeps its chapters' outlines alive."""
    exercises = sum(len(chapter.exercises) for chapter in syllabus.chapters)
    return min(10 + len(syllabus.places) + exercises // 10 + extra, CACHED_ARMS)
