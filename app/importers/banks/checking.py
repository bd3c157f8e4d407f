"""Trying each exercise as it will be stored, so that a bad one is skipped and stops no other."""

import re

from pydantic import TypeAdapter

from app.catalogue.changes import source_of
from app.catalogue.exercises import Exercise, prepare
from app.core.errors import Invalid
from app.core.faults import checked
from app.importers.banks.question import Question, Unusable, Written, excerpt

_LOST_MEDIA = re.compile(
    r"(The image .*|A <(audio|video|iframe|object|embed|svg)> element) was removed"
)
_ATTACHMENT = re.compile(r"""href=["']?@@PLUGINFILE@@/([^"'<>\s]*)""")
_TRANSLATIONS = re.compile(r"""\{mlang |class=["']multilang""")
_SHOWN_AFTERWARDS = ("explanation", "feedback")

_exercises: TypeAdapter[Exercise] = TypeAdapter(Exercise)


def check(question: Question, language: str) -> None:
    """Put the exercise in its standard form, and note what its author should know."""
    try:
        exercise = checked(_exercises, {"id": "new", **question.exercise})
    except Invalid as error:
        raise Unusable(error.detail) from None
    warnings = _warnings(exercise, language)
    question.exercise = source_of(exercise)
    if exercise.type != "external" and any(map(_LOST_MEDIA.match, warnings)):
        # Without its figure or recording, a question could only be answered by guessing.
        asked = _exercises.validate_python({"id": "new", **_as_asked(question.exercise)})
        if lost := next(filter(_LOST_MEDIA.match, _warnings(asked, language)), None):
            raise Unusable(_about_lost_media(lost))
    if attachment := _ATTACHMENT.search(question.exercise.get("prompt", "")):
        raise Unusable(f"it needs the file '{excerpt(attachment[1])}', and only images are kept")
    if attachment := _ATTACHMENT.search(question.exercise.get("explanation") or ""):
        question.note(f"the file '{excerpt(attachment[1])}' was left out, as only images are kept")
    if _TRANSLATIONS.search(question.exercise.get("prompt", "")):
        question.note("it is written in several languages, and all of them are shown")
    for warning in warnings:
        question.note(warning.replace("@@PLUGINFILE@@/", ""))


def _warnings(exercise: Exercise, language: str) -> list[str]:
    try:
        return prepare(exercise, language).warnings
    except Invalid as error:
        raise Unusable(error.detail.removeprefix(f"Exercise '{exercise.id}': ")) from None


def _about_lost_media(warning: str) -> str:
    if image := re.match(r"The image '(?:@@PLUGINFILE@@/)?(.*)' was removed", warning, re.DOTALL):
        return f"it needs the image '{image[1]}', which the file does not hold in a usable form"
    return f"it needs a {warning.split()[1]} element, and only images are kept"


def _as_asked(written: Written) -> Written:
    """Only what a student sees before answering."""
    return {
        name: [_as_asked(item) if isinstance(item, dict) else item for item in value]
        if isinstance(value, list)
        else value
        for name, value in written.items()
        if name not in _SHOWN_AFTERWARDS
    }
