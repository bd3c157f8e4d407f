"""Telling children apart by name, and giving an id to those who come without one."""

import hashlib
import re
import unicodedata
from itertools import takewhile

from app.core import limits

LATIN_ACCENTS = re.compile("[\u0300-\u036f]")
DIGEST_LENGTH = 12


def name_key(name: str) -> str:
    """One form for every way that a list lays out a name. Accents count: Thúy is not Thùy.

    >>> {name_key(name) for name in ("Zoé O’Neil", "O'NEIL Zoé", "O'Neil, Zoé")}
    {'zoé o neil'}
    """
    family, comma, given = name.partition(",")
    if not comma:
        words = name.split()
        capitals = list(takewhile(str.isupper, words))
        family, given = " ".join(capitals), " ".join(words[len(capitals) :])
    return " ".join(_words(f"{given} {family}"))


def is_same_name(one: str, other: str) -> bool:
    """Whether two lists that agree on an id could mean one child, in any order or accents."""

    def bare_words(name: str) -> list[str]:
        return sorted(_words(LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", name))))

    return bare_words(one) == bare_words(other)


def make_up_id(class_id: str, name: str) -> str:
    """An id that belongs to the class, and keeps the name out of URLs and logs."""
    digest = hashlib.sha256(f"{class_id}/{name_key(name)}".encode()).hexdigest()
    return f"{class_id[: limits.ID_LENGTH - DIGEST_LENGTH - 1]}-{digest[:DIGEST_LENGTH]}"


def _words(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in plain).split()
