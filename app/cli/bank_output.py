"""A bank import's report, for a person."""

import re
from collections import defaultdict
from collections.abc import Iterable

from rich.console import Console
from rich.table import Table

from app.importers.banks.report import THIN_LEVEL, BankReport, TopicCount

WARNING_PLACES_SHOWN = 10


def print_report(report: BankReport) -> None:
    console = Console(markup=False, highlight=False, emoji=False)

    def say(line: str = "") -> None:
        console.print(_printable(line), soft_wrap=True)

    def list_by_message(title: str, items: Iterable[tuple[str, str]], most: int | None) -> None:
        places = defaultdict(list)
        for where, message in items:
            places[message].append(where)
        for message, wheres in places.items():
            say()
            say(f"{title}: {message}")
            for where in wheres[:most]:
                say(f"  {where}")
            if most and len(wheres) > most:
                say(f"  and {len(wheres) - most:,} more, which --json lists")

    if report.topics:
        console.print(_levels(report.topics))
    if any(level.thin for topic in report.topics for level in topic.levels):
        say(f"A thin level has under {THIN_LEVEL} exercises, so students soon meet them again.")
    list_by_message("Skipped", ((each.where, each.reason) for each in report.skipped), None)
    warnings = ((each.where, each.message) for each in report.warnings)
    list_by_message("Warning", warnings, WARNING_PLACES_SHOWN)
    say()
    say(
        f"{'Would import' if report.dry_run else 'Imported'} {report.imported:,} into "
        f"'{report.chapter}': {len(report.added):,} added, {len(report.changed):,} changed. "
        f"{report.unchanged:,} unchanged, {len(report.retired):,} retired, "
        f"{len(report.skipped):,} skipped."
    )
    say(f"Typed numbers are read in language '{report.language}'; --language sets it.")


def _levels(topics: list[TopicCount]) -> Table:
    table = Table("Topic", "Difficulty 1", "Difficulty 2", "Difficulty 3")
    for topic in topics:
        cells = {
            level.difficulty: f"{level.exercises:,}{' (thin)' if level.thin else ''}"
            for level in topic.levels
        }
        table.add_row(_printable(topic.title), *(cells.get(level, "-") for level in (1, 2, 3)))
    return table


def _printable(text: str) -> str:
    """A bank's control characters must not drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
