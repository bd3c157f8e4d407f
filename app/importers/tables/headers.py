"""Recognising columns by their names."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from app.core.errors import Invalid


def fold(name: str) -> str:
    """A name without its case, accents, spaces or punctuation.

    >>> fold("Prénom "), fold("First_Name")
    ('prenom', 'firstname')
    """
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def parse_renames(pairs: Iterable[str]) -> dict[str, str]:
    """A user's `COLUMN=HEADER` options, as `Layout.renames`."""
    renames = {}
    for pair in pairs:
        column, equals, header = pair.partition("=")
        if not equals:
            raise Invalid("invalid_column", f"Write the column {pair!r} as COLUMN=HEADER.")
        renames[column.strip()] = header.strip()
    return renames


@dataclass(frozen=True)
class Layout:
    """The columns that an importer understands."""

    # Each column's other names, best first: of those in a file, the best is read.
    columns: Mapping[str, Sequence[str]]
    # A header has at least one column from each of these groups.
    required: Sequence[Sequence[str]]
    # The user's own header for a column. An empty one leaves the column unread.
    renames: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for column in self.renames:
            if column not in self.columns:
                raise Invalid(
                    "invalid_column",
                    f"There is no column {column!r} to map. Use one of: {', '.join(self.columns)}.",
                )

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        taken = {fold(header) for header in self.renames.values()}
        names = {
            column: [name for name in map(fold, [column, *aliases]) if name not in taken]
            for column, aliases in self.columns.items()
        }
        for column, header in self.renames.items():
            names[column] = [_key(header)] if header else []
        return names

    def locate(self, cells: Sequence[str]) -> dict[str, list[int]]:
        """Where each column stands, were these cells the header."""
        positions: dict[str, list[int]] = {}
        for position, cell in enumerate(cells):
            positions.setdefault(_key(cell), []).append(position)
        return {
            column: positions[best]
            for column, names in self._names.items()
            if (best := next((name for name in names if name in positions), None))
        }

    def missing(self, found: Iterable[str]) -> list[str]:
        """What a header with these columns lacks, in the user's words."""
        groups = [*([column] for column, header in self.renames.items() if header), *self.required]
        lacking = (
            " or ".join(repr(self.renames.get(column) or column) for column in group)
            for group in groups
            if set(group).isdisjoint(found)
        )
        return list(dict.fromkeys(lacking))


def _key(header: str) -> str:
    """Headers are short, and one such as '#' has nothing left once folded."""
    return fold(header[:200]) or header
