"""The maths of the online filter.

A student's skill on a level is

    ease + ability + topic effect + level effect + rate * practice

and the belief about it is a Gaussian shaped like a tree: ability and rate at the root, each topic
effect given the root, each level effect given its topic and the root. An answer changes one path
of the tree, so it costs the same however long the history, yet it informs every other level.
"""

from typing import NamedTuple

from policies.priors.doubt import FIRST_DOUBT, revised
from policies.priors.population import Number, Population, flattening, logistic


class Student(NamedTuple):
    """The root: ability and learning rate, jointly Gaussian, and the doubt about it all."""

    ability: Number
    rate: Number
    ability_variance: Number
    covariance: Number
    rate_variance: Number
    doubt: Number


class Topic(NamedTuple):
    """A topic effect: N(mean + on_ability * ability + on_rate * rate, variance)."""

    mean: Number
    on_ability: Number
    on_rate: Number
    variance: Number
    answers: Number


class Level(NamedTuple):
    """A level effect, which leans on the topic effect too."""

    mean: Number
    on_ability: Number
    on_rate: Number
    on_topic: Number
    variance: Number
    answers: Number


Path = tuple[Student, Topic, Level]


def unseen(population: Population) -> Path:
    """The belief before any answer."""
    p = population
    return (
        Student(0.0, p.rate, p.ability_variance, 0.0, p.rate_variance, FIRST_DOUBT),
        Topic(0.0, 0.0, 0.0, p.topic_variance, 0.0),
        Level(0.0, 0.0, 0.0, 0.0, p.level_variance, 0.0),
    )


class Task(NamedTuple):
    """What the fit knows of the thing asked."""

    ease: Number
    noise: Number  # the variance of this one exercise's ease
    novelty: Number  # scales the topic effect: above 1 where the fit is unsure of the topic's ease


class Skill(NamedTuple):
    """The belief about skill on one level now, and how it leans on the rest of its path."""

    mean: Number
    variance: Number
    practice: Number
    with_ability: Number  # covariances
    with_rate: Number


def skill(population: Population, path: Path, task: Task) -> Skill:
    student, topic, level = path
    elsewhere = topic.answers - level.answers
    practice = population.practice(level.answers + population.transfer * elsewhere)
    on_topic = task.novelty + level.on_topic
    on_ability = 1 + level.on_ability + on_topic * topic.on_ability
    on_rate = practice + level.on_rate + on_topic * topic.on_rate
    with_ability = on_ability * student.ability_variance + on_rate * student.covariance
    with_rate = on_ability * student.covariance + on_rate * student.rate_variance
    own_mean = task.ease + level.mean + on_topic * topic.mean
    own_variance = level.variance + on_topic * on_topic * topic.variance
    return Skill(
        own_mean + on_ability * student.ability + on_rate * student.rate,
        own_variance + on_ability * with_ability + on_rate * with_rate,
        practice,
        with_ability,
        with_rate,
    )


class Forecast(NamedTuple):
    """What the filter expected of an answer."""

    chance: Number
    slope: Number  # of the chance, against the exercise's ease


def observe(population: Population, path: Path, task: Task, score: Number) -> tuple[Path, Forecast]:
    """The belief after one answer: the Gaussian with the exact posterior's mean and variance."""
    before = skill(population, path, task)
    scale = flattening(before.variance + task.noise)
    known = logistic(scale * before.mean)
    span = 1 - population.guess - population.slip
    chance = population.guess + span * known
    slope = span * scale * known * (1 - known)

    # The log-likelihood's derivatives in the mean skill. A part mark is part right, part wrong.
    if_right, if_wrong = score / chance, (1 - score) / (1 - chance)
    pull = slope * (if_right - if_wrong)
    bend = slope * slope * (if_right / chance + if_wrong / (1 - chance))
    bend = bend - pull * scale * (1 - 2 * known)

    student = path[0]
    with_ability, with_rate = before.with_ability, before.with_rate
    student = Student(
        student.ability + pull * with_ability,
        student.rate + pull * with_rate,
        student.ability_variance - bend * with_ability * with_ability + population.ability_drift,
        student.covariance - bend * with_ability * with_rate,
        student.rate_variance - bend * with_rate * with_rate,
        revised(student.doubt, chance, score),
    )
    return (student, *_absorb(population, path, task, before, pull, bend)), Forecast(chance, slope)


def _absorb(
    population: Population, path: Path, task: Task, before: Skill, pull: Number, bend: Number
) -> tuple[Topic, Level]:
    """Pass an answer's evidence up the tree, as a Gaussian factor exp(shift x - precision x²/2)."""
    _, topic, level = path
    sharpening = 1 / (1 - bend * before.variance)
    precision = bend * sharpening
    shift = (pull + bend * (before.mean - task.ease)) * sharpening
    on_ability = 1 + level.on_ability
    on_rate = before.practice + level.on_rate
    on_topic = task.novelty + level.on_topic

    kept = 1 / (1 + precision * level.variance)
    shift, precision = kept * (shift - precision * level.mean), kept * precision
    gain = precision * level.variance
    level = Level(
        level.mean + shift * level.variance,
        level.on_ability - gain * on_ability,
        level.on_rate - gain * on_rate,
        level.on_topic - gain * on_topic,
        kept * level.variance + population.level_drift,
        level.answers + 1,
    )

    reach = on_topic * topic.variance
    kept = 1 / (1 + precision * on_topic * reach)
    gain = kept * precision * reach
    topic = Topic(
        topic.mean + kept * reach * (shift - precision * on_topic * topic.mean),
        topic.on_ability - gain * (on_ability + on_topic * topic.on_ability),
        topic.on_rate - gain * (on_rate + on_topic * topic.on_rate),
        kept * topic.variance,
        topic.answers + 1,
    )
    return topic, level
