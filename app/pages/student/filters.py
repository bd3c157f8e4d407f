"""What the exercises' templates need beyond Jinja's own filters."""

import re
from collections.abc import Callable
from string import ascii_uppercase
from typing import Any

from markupsafe import Markup

from app.catalogue.richtext import plain_text

_BLANK = re.compile(r'<span data-blank="(\d+)"></span>')
_FORMULA = re.compile(r"<math.*?</math>", re.DOTALL)
_SHARED_LAYOUTS = {
    "single_choice": "choices",
    "multiple_choice": "choices",
    "box": "pairs",
    "link": "pairs",
}
OPTION_LENGTH = 60


def around_blanks(prompt: str) -> list[tuple[Markup, int | None]]:
    """Each stretch of a sanitised prompt, with the blank that follows it."""
    pieces = _BLANK.split(_FORMULA.sub(_opened_up, prompt))
    return list(zip(map(Markup, pieces[::2]), [*map(int, pieces[1::2]), None], strict=True))


def _opened_up(formula: re.Match[str]) -> str:
    """To a screen reader a formula is one object, which would hide any blank in it."""
    html = formula[0]
    return html.replace("<math", '<math role="group"', 1) if _BLANK.search(html) else html


def as_options(texts: list[str]) -> list[str]:
    """For a drop-down, which cannot show maths or images: lettered as a list beside it is."""
    letters = [first + last for first in ("", *ascii_uppercase) for last in ascii_uppercase]
    return [f"{letters[n]}. {plain_text(text, OPTION_LENGTH)}" for n, text in enumerate(texts)]


def layout(exercise_type: str) -> str:
    """The name of the templates, in `ask` and in `mark`, that draw this type."""
    return _SHARED_LAYOUTS.get(exercise_type, exercise_type)


FILTERS: dict[str, Callable[..., Any]] = {
    "around_blanks": around_blanks,
    "as_options": as_options,
    "layout": layout,
}
