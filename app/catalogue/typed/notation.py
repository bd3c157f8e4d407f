"""How each language writes its numbers."""

from functools import lru_cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol, get_group_symbol


class Notation(NamedTuple):
    decimal: str  # "." or ","
    group: str  # ",", ".", or " " for a space or an apostrophe
    lakhs: bool = False  # 12,34,567


ENGLISH = Notation(".", ",")


@lru_cache(maxsize=256)
def notation_of(language: str) -> Notation:
    """By the Unicode CLDR, for a tag such as `fr` or `de-CH`. An unknown one reads as English."""
    tag = language.replace("_", "-")
    try:
        locale = Locale.parse(tag, sep="-")
    except (UnknownLocaleError, ValueError):
        return notation_of(tag.rpartition("-")[0]) if "-" in tag else ENGLISH
    group = get_group_symbol(locale)
    return Notation(
        decimal="," if get_decimal_symbol(locale) == "," else ".",
        group=group if group in (",", ".") else " ",
        lakhs=locale.decimal_formats[None].grouping == (3, 2),
    )
