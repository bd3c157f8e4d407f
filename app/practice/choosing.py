"""Asking the policy what to serve, within what the site and the student's progress allow."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from app.catalogue.outline import ExerciseEntry
from app.practice.learner import Learner, Standing
from app.practice.messages import Unserved, Why
from app.practice.picking import pick_exercise
from app.practice.plan import Plan
from app.practice.records import topic_of, unpack_levels
from app.practice.syllabus import Place
from app.practice.tutor import Fit, Tutor
from policies.base import Choice
from policies.beliefs import Beliefs
from policies.history import Bools

Obstacle = Literal["all_validated", "no_exercises", "no_match", "locked", "nothing_fresh"]
OBSTACLES: dict[Obstacle, str] = {
    "all_validated": "Every level is validated.",
    "no_exercises": "There are no exercises here.",
    "no_match": "No exercise that is open to the student fits `types` and `exclude`.",
    "locked": "These topics open once the topics that they require are under way.",
    "nothing_fresh": "The exercises left were all just seen. They count again within an hour.",
}
CHECK_AGAIN = "check_again", "It has been a while, so {topic} is checked again."


class Pick(NamedTuple):
    place: Place
    exercise: ExerciseEntry
    why: Why
    focus: bool


def choose(tutor: Tutor, fit: Fit, plan: Plan, learner: Learner, now: int) -> Pick | Unserved:
    syllabus, policy = plan.syllabus, plan.policy
    mastery = syllabus.mode == "mastery"
    allowed = learner.open_levels(syllabus) & plan.stocked if mastery else plan.stocked.copy()
    if not np.count_nonzero(allowed):
        return _unserved(plan, _obstacle(plan, learner))

    standing = learner.standing_for(plan, now, tutor.long_break)
    if not mastery:
        allowed = _vary(allowed, standing, learner, tutor.settings.longest_topic_run)
    beliefs = syllabus.beliefs(fit.priors, learner.posterior) if policy.uses_priors else None
    # Only a fresh answer moves mastery or the priors, so a repeat could be asked for without end.
    # Revision still falls back on one rather than stop.
    passes = [True] if mastery else [True, False] if beliefs else [False]
    for fresh_only in passes:
        for arm, choice in _preferences(tutor, standing, allowed, beliefs):
            pools = plan.pools[arm]
            if exercise := pick_exercise(learner, pools, now, tutor.random, fresh_only=fresh_only):
                is_old = standing.old is not None and standing.old[0, arm]
                reason = CHECK_AGAIN if is_old else plan.reasons[choice.reason.item()]
                place = syllabus.places[arm]
                why = _why(plan, choice, reason, place, exercise, priors=beliefs is not None)
                return Pick(place, exercise, why, choice.focus is not None and choice.focus.item())
    return _unserved(plan, "nothing_fresh")


def _preferences(
    tutor: Tutor, standing: Standing, allowed: Bools, beliefs: Beliefs | None
) -> Iterator[tuple[int, Choice]]:
    """The policy's choice, then its choice without that arm, and so on."""
    while True:
        choice = standing.policy.choose(standing.state, allowed, tutor.rng, beliefs)
        arm = choice.arm.item()
        if not allowed[0, arm]:
            raise RuntimeError(f"Policy '{standing.policy.name}' chose an arm that is not allowed")
        yield arm, choice
        allowed = allowed & (np.arange(allowed.size) != arm)
        if not allowed.any():
            return


def _vary(allowed: Bools, standing: Standing, learner: Learner, longest_run: int) -> Bools:
    """In revision, end a long run on one topic, and put topics with old evidence first."""
    run = learner.timeline.records["level"][-longest_run:].tolist()
    if len(run) == longest_run and len({topic_of(level) for level in run}) == 1:
        arm = standing.syllabus.arm_by_level.get(run[0])
        if arm is not None and allowed.sum() > 1:
            allowed[0, arm] = False
    if standing.old is not None and (old := allowed & standing.old).any():
        return old
    return allowed


def _why(
    plan: Plan,
    choice: Choice,
    reason: tuple[str, str],
    place: Place,
    exercise: ExerciseEntry,
    *,
    priors: bool,
) -> Why:
    code, sentence = reason
    numbers = {name: values.item() for name, values in choice.numbers.items()}
    return {
        "policy": plan.policy.name,
        "reason": code,
        "message": sentence.format(topic=place.topic.title, difficulty=exercise.difficulty),
        "priors": priors,
        "numbers": {n: round(x, 4) if math.isfinite(x) else None for n, x in numbers.items()},
    }


def _obstacle(plan: Plan, learner: Learner) -> Obstacle:
    if not plan.wanted.any():
        return "no_exercises"
    if plan.syllabus.mode == "mastery":
        validated = plan.syllabus.validated(unpack_levels(learner.validated))
        if validated[plan.wanted].all():
            return "all_validated"
        if not plan.syllabus.open(validated)[plan.wanted].any():
            return "locked"
    return "no_match"


def _unserved(plan: Plan, obstacle: Obstacle) -> Unserved:
    message = OBSTACLES[obstacle]
    return {
        "status": "complete" if obstacle == "all_validated" else "empty",
        "reason": obstacle,
        "message": message,
        "why": {
            "policy": plan.policy.name,
            "reason": obstacle,
            "message": message,
            "priors": False,
            "numbers": {},
        },
    }
