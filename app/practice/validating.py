"""Deciding that a level is mastered, and naming what that opens."""

from app.catalogue.outline import Outline
from app.practice.messages import LevelName
from app.practice.syllabus import Place
from app.practice.timeline import Timeline
from app.practice.tutor import Fit, Tutor
from policies.priors import Posterior
from policies.validation import leaves_priors_a_say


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
    beliefs, passed = None, []
    for level in levels:
        arm, scores = syllabus.arm_by_level.get(level), timeline.fresh_scores(level)
        if arm is None or (fit.priors and not leaves_priors_a_say(scores, chapter.threshold)):
            continue
        beliefs = beliefs or syllabus.beliefs(fit.priors, posterior)
        if rule.validates(scores, arm, syllabus.arms, beliefs):
            passed.append(level)
    return passed


def unlocked_by(tutor: Tutor, chapter: Outline, level: int, validated: set[int]) -> list[LevelName]:
    syllabus = tutor.syllabus("mastery", [chapter])
    before = syllabus.open(syllabus.validated(validated - {level}))
    opened = syllabus.open(syllabus.validated(validated)) & ~before
    return [name_of(syllabus.places[arm]) for arm in opened[0].nonzero()[0]]


def name_of(place: Place) -> LevelName:
    return {"chapter": place.chapter.id, "topic": place.topic.id, "difficulty": place.difficulty}
