"""The Typer app: every module of commands, in the order that `--help` lists them."""

import io
import sys
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

# Each has `commands = Commands(...)`. None may import LangGraph until one of its commands runs.
_MODULES = [
    "demo",
    "cases",
    "reports",
    "queries",
    "many",
    "worker",
    "check",
    "operations",
    "statistics",
    "server",
]

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _name in _MODULES:
    app.add_typer(import_module(f"firmloop.cli.commands.{_name}").commands.typer)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"firmloop {version('firmloop')}")
        raise typer.Exit


def _too_early(given: bool) -> None:
    if given:
        raise typer.BadParameter("shared options go after the command, as in: firmloop inbox --as bo")


_EARLY = typer.Option("--store", "--as", "--role", "--tenant", "--domain", "--json", callback=_too_early, hidden=True)


@app.callback()
def _root(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
    _early: Annotated[bool, _EARLY] = False,
) -> None:
    """Run cases whose actions have consequences: models suggest, people decide, and what was approved runs once."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A pipe on Windows cannot encode every script.
    # On Windows, Typer would expand `*`, `~` and `%NAME%` in arguments, and so change a task or a reason.
    app(prog_name="firmloop", windows_expand_args=False)
