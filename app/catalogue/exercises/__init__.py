"""The types of exercise, one a file. Pure: no database, clock or global random state."""

from app.catalogue.exercises.base import Content, Shuffle
from app.catalogue.exercises.external import External
from app.catalogue.exercises.operations import (
    Exercise,
    Grade,
    Prepared,
    describe,
    draw_shuffle,
    grade,
    plain_prompt,
    prepare,
    regrade,
    reveal,
    serve,
)
from app.catalogue.exercises.served import ServedExercise
from app.catalogue.richtext import Image
from app.catalogue.typed import Hint, Unreadable

__all__ = [
    "Content",
    "Exercise",
    "External",
    "Grade",
    "Hint",
    "Image",
    "Prepared",
    "ServedExercise",
    "Shuffle",
    "Unreadable",
    "describe",
    "draw_shuffle",
    "grade",
    "plain_prompt",
    "prepare",
    "regrade",
    "reveal",
    "serve",
]
