"""What the commands that import a table share."""

from pathlib import Path
from typing import Annotated

import typer

from app.core.errors import TooLarge
from app.core.limits import MEGABYTE
from app.importers import option_help

TableFile = Annotated[
    Path, typer.Argument(exists=True, dir_okay=False, help="CSV, XLSX or ODS, gzipped or not.")
]
Columns = Annotated[list[str] | None, typer.Option("--column", help=option_help.COLUMN)]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help=option_help.SHEET)]


def read_file(file: Path, limit: int) -> bytes:
    with file.open("rb") as source:
        data = source.read(limit + 1)
    if len(data) > limit:
        raise TooLarge("file_too_large", f"The file is over {limit // MEGABYTE} MB. Split it.")
    return data
