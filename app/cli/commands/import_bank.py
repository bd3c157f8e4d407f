"""`bachot import bank`: add a question bank to a chapter."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from app.importers.banks.options import HELP, Format, Options

cli = typer.Typer()


@cli.command()
def bank(
    file: Annotated[
        Path,
        typer.Argument(
            exists=True,
            dir_okay=False,
            help="Moodle XML, GIFT, Aiken, a spreadsheet or a chapter's JSON.",
        ),
    ],
    chapter: Annotated[str, typer.Option(metavar="ID", help="Created if it is new.")],
    language: Annotated[str | None, typer.Option(help=HELP["language"])] = None,
    replace: Annotated[bool, typer.Option("--replace", help=HELP["replace"])] = False,
    topic: Annotated[str | None, typer.Option(help=HELP["topic"])] = None,
    column: Annotated[list[str] | None, typer.Option(help=HELP["column"])] = None,
    format: Annotated[Format | None, typer.Option(help=HELP["format"])] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and store nothing.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Add a question bank to a chapter, and list whatever was skipped or changed."""
    from rich.console import Console

    from app.cli.bank_output import print_report
    from app.cli.running import with_database
    from app.core.limits import UPLOAD_BYTES
    from app.importers.banks.importing import import_bank
    from app.importers.tables import parse_renames

    with file.open("rb") as source:
        data = source.read(UPLOAD_BYTES + 1)  # enough to be refused
    options = Options(
        language=language,
        format=format,
        topic=topic,
        columns=parse_renames(column or ()),
        images=file.absolute().parent,
        replace=replace,
        dry_run=dry_run,
    )
    with Console(stderr=True).status("Importing"):
        report = with_database(
            lambda db: import_bank(lambda: nullcontext(db), chapter, data, options)
        )
    if as_json:
        typer.echo(report.model_dump_json())
    else:
        print_report(report)
