"""The `bachot` command. Commands import what they need when they run, so `--help` is quick."""

import importlib
import pkgutil
import sys

import typer

from app.cli import commands
from app.core.errors import BachotError

cli = typer.Typer(
    help="Adaptive tutoring for school revision sites.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
import_cli = typer.Typer(help="Load answers, question banks and class lists.", no_args_is_help=True)
cli.add_typer(import_cli, name="import")

for module in pkgutil.iter_modules(commands.__path__):
    group = import_cli if module.name.startswith("import_") else cli
    group.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").cli)


def main() -> None:
    try:
        cli()
    except BachotError as error:
        sys.exit(f"bachot: {error}")
