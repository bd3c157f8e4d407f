"""Wrong answers as a class gives them: each exercise has a favourite, and a few rarer ones."""

import re
from collections.abc import Sequence
from fractions import Fraction
from random import Random
from typing import Any, TypeVar

Item = TypeVar("Item")

_FRACTION = r"\\frac\{(\d+)\}\{(\d+)\}"
_SUM = re.compile(rf"{_FRACTION} \+ {_FRACTION}")
_SCALED = re.compile(rf"{_FRACTION} = \\frac\{{\[\[1\]\]\}}\{{(\d+)\}}")
_NUMBER = re.compile(r"-?\d+([./]\d+)?")


def wrong_response(served: dict[str, Any], prompt: str, solution: Any, rng: Random) -> Any:
    """`prompt` is as its author wrote it. Lists are sorted by text, to undo the shuffle."""
    match served["type"]:
        case "single_choice":
            return _favourite([n for n in _by_text(served["choices"]) if n != solution], rng)
        case "multiple_choice":
            return sorted({*solution} ^ {_favourite(_by_text(served["choices"]), rng)})
        case "timeline":
            return _swapped(solution, *_favourite([(0, 1), (-1, -2)], rng))
        case "link":
            return _swapped(solution, *_by_text(served["left"])[:2])
        case "box":
            response, item = list(solution), _favourite(_by_text(served["items"]), rng)
            response[item] = (response[item] + 1) % len(served["boxes"])
            return response
    first, blank = solution[0], served["blanks"][0]
    if blank["kind"] == "choice":
        slips = sorted(set(blank["choices"]) - {first})
    else:
        slips = _number_slips(prompt, first) if _NUMBER.fullmatch(first) else [first[:-1] or "0"]
    return [_favourite(slips, rng), *solution[1:]]


def _number_slips(prompt: str, right: str) -> list[str]:
    value, slips = Fraction(right), []
    if added := _SUM.search(prompt):  # adds the tops, and the bottoms
        a, b, c, d = map(int, added.groups())
        slips.append(Fraction(a + c, b + d if "/" in right else 1))
    if scaled := _SCALED.search(prompt):  # adds to the top what was added to the bottom
        top, bottom, new_bottom = map(int, scaled.groups())
        slips.append(Fraction(top + new_bottom - bottom))
    if value < 0 or "-" in prompt:  # loses a sign
        slips.append(-value)
    if "%" in prompt:  # misplaces the decimal point
        slips.append(value * 10)
    step = Fraction(1, value.denominator)
    slips += [value * 2, value + step, value - step]
    return [f"{float(n):g}" if "." in right else str(n) for n in slips if n != value]


def _favourite(options: Sequence[Item], rng: Random) -> Item:
    return rng.choices(options, [0.3**rank for rank in range(len(options))])[0]


def _by_text(texts: list[str]) -> list[int]:
    return sorted(range(len(texts)), key=texts.__getitem__)


def _swapped(response: list[int], one: int, other: int) -> list[int]:
    response = list(response)
    response[one], response[other] = response[other], response[one]
    return response
