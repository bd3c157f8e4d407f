"""Deciding that a level is mastered, and naming what that opens."""

from app.catalogue.outline import Outline
from app.practice.messages import LevelName
from app.practice.syllabus import Place
from app.practice.timeline import Timeline
from app.practice.tutor import Fit, Tutor
from policies.priors import Posterior


def earned(
    tutor: Tutor,
    fit: Fit,
    chapter: Outline,
    levels: list[int],
    timeline: Timeline,
    posterior: Posterior | None,
) -> list[int]:
    """Those of a chapter's `levels` that the evidence now validates."""
    syllabus, rule = tutor.syllabus("mastery", [chapter]), tutor.rules.validation
    beliefs = syllabus.beliefs(fit.priors, posterior)
    return [
        level
        for level in levels
        if (arm := syllabus.arm_by_level.get(level)) is not None
        and rule.validates(timeline.fresh_scores(level), arm, syllabus.arms, beliefs)
    ]


def unlocked_by(tutor: Tutor, chapter: Outline, level: int, validated: set[int]) -> list[LevelName]:
    syllabus = tutor.syllabus("mastery", [chapter])
    before = syllabus.open(syllabus.validated(validated - {level}))
    opened = syllabus.open(syllabus.validated(validated)) & ~before
    return [name_of(syllabus.places[arm]) for arm in opened[0].nonzero()[0]]


def name_of(place: Place) -> LevelName:
    return {"chapter": place.chapter.id, "topic": place.topic.id, "difficulty": place.difficulty}
