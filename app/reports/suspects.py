"""The statistics that tell an exercise that looks wrong from one that is merely hard."""

from typing import NamedTuple

import numpy as np

from policies.history import Bools, Floats, Ints

FEWEST_STUDENTS = 10
SURE = 2.33  # standard errors: each test wrongly flags about one exercise in a hundred at most
NEARLY_NOBODY = 0.15
OTHER_ANSWERS = 4  # needed to say whether a student is strong or weak
NO_LINK = 0.1  # a correlation with strength under this is as good as none
DISTINCT_LEVELS = 0.08  # in success rate
ROUNDS = 30


class FirstAnswers(NamedTuple):
    """Each student's first answer to each exercise. Students and exercises count from 0."""

    student: Ints
    exercise: Ints
    score: Floats


class Findings(NamedTuple):
    """One entry for each exercise."""

    students: Ints
    success: Floats
    correlation: Floats  # between its score and how the student does elsewhere
    fails: Bools
    undiscerning: Bools
    fitting_difficulty: Ints  # the tag, unless the data clearly says otherwise


def examine(answers: FirstAnswers, topic: Ints, difficulty: Ints) -> Findings:
    size = len(topic)
    count = np.bincount(answers.exercise, minlength=size)
    success = _means(answers.exercise, answers.score, size)
    enough = count >= FEWEST_STUDENTS
    coin = 0.5 / np.sqrt(np.maximum(count, 1))  # the largest that a standard error can be
    fails = enough & (success <= NEARLY_NOBODY) & (success + SURE * coin < 0.5)

    ease = _ease(answers, size)
    correlation, error = _correlation_with_strength(answers, ease)
    varied = enough & (success > NEARLY_NOBODY) & (success < 1 - NEARLY_NOBODY)
    usual = np.median(correlation[varied]) if varied.any() else 0
    undiscerning = varied & (correlation < NO_LINK) & (correlation + SURE * error < max(usual, 0))
    fitting = _fitting_difficulty(ease, coin, topic, difficulty, enough & ~fails)
    return Findings(count, success, correlation, fails, undiscerning, fitting)


def _means(group: Ints, values: Floats, size: int = 0) -> Floats:
    return np.bincount(group, values, size) / np.maximum(np.bincount(group, minlength=size), 1)


def _ease(answers: FirstAnswers, size: int) -> Floats:
    """The success rate of an average student: only strong ones ever reach the hard levels."""
    student, exercise, score = answers
    ease = _means(exercise, score, size)
    for _ in range(ROUNDS):
        strength = np.bincount(student, score - ease[exercise]) / (np.bincount(student) + 1)
        ease = _means(exercise, score - strength[student], size)
    return ease


def _correlation_with_strength(answers: FirstAnswers, ease: Floats) -> tuple[Floats, Floats]:
    """With its standard error. Strength leaves the exercise itself out."""
    student, exercise, score = answers
    surprise, others = score - ease[exercise], np.bincount(student)[student] - 1
    strength = (np.bincount(student, surprise)[student] - surprise) / np.maximum(others, 1)
    known, size = others >= OTHER_ANSWERS, len(ease)
    exercise = exercise[known]
    x, y = (v[known] - _means(exercise, v[known], size)[exercise] for v in (score, strength))
    spread = np.sqrt(_means(exercise, x * x, size) * _means(exercise, y * y, size))
    count = np.bincount(exercise, minlength=size)
    error = np.where(count >= FEWEST_STUDENTS, 1 / np.sqrt(np.maximum(count - 3, 1)), np.inf)
    return _means(exercise, x * y, size) / np.maximum(spread, 1e-9), error


def _fitting_difficulty(
    ease: Floats, error: Floats, topic: Ints, difficulty: Ints, known: Bools
) -> Ints:
    """The level whose usual ease is nearest, if that is clearly not the exercise's own."""
    if not known.any():
        return difficulty
    levels = np.unique(difficulty[known])

    def usual(values: Floats) -> Floats:
        medians = np.full(4, np.nan)
        medians[levels] = [np.median(values[known & (difficulty == level)]) for level in levels]
        return medians

    surplus, ease = ease - usual(ease)[difficulty], ease.copy()
    for each in np.unique(topic[known]):  # a whole topic may be hard, which is no fault of a tag
        ease[topic == each] -= np.median(surplus[known & (topic == each)])
    medians = usual(ease)
    nearest = levels[np.abs(ease[:, None] - medians[levels]).argmin(axis=1)]
    own, harder = medians[difficulty], np.sign(nearest - difficulty)
    gap = (own - medians[nearest]) * harder
    is_off = known & (gap > DISTINCT_LEVELS) & ((own - ease) * harder > gap / 2 + SURE * error / 2)
    is_off &= np.abs(own - ease) > SURE * error
    return np.where(is_off, nearest, difficulty)
