"""The Typer app: every module of commands, in the order that `--help` lists them."""

import gc
import io
import sys
from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from firmloop.cli.command_group import Commands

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


def build_app(command: str | None = None) -> typer.Typer:
    """Build the app with only this command, which is quicker, or with all of them if there is no such command."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_root)
    for commands in map(_commands_in, sorted(_MODULES, key=lambda module: module == "demo")):
        if command in commands.names:
            commands.register(app, [command])
            return app
    for commands in map(_commands_in, _MODULES):
        commands.register(app, commands.names)
    return app


def _commands_in(module: str) -> "Commands":
    commands: Commands = import_module(f"firmloop.cli.commands.{module}").commands
    return commands


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"firmloop {version('firmloop')}")
        raise typer.Exit


def _too_early(given: bool) -> None:
    if given:
        raise typer.BadParameter("shared options go after the command, as in: firmloop inbox --as bo")


_EARLY = typer.Option("--store", "--as", "--role", "--tenant", "--domain", "--json", callback=_too_early, hidden=True)


def _root(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
    _early: Annotated[bool, _EARLY] = False,
) -> None:
    """Run cases whose actions have consequences: models suggest, people decide, and what was approved runs once."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A pipe on Windows cannot encode every script.
    # What the imports make lives as long as the process, so searching it for garbage would only take time.
    gc.disable()
    app = build_app(sys.argv[1] if sys.argv[1:] else None)
    gc.freeze()
    gc.enable()
    # On Windows, Typer would expand `*`, `~` and `%NAME%` in arguments, and so change a task or a reason.
    try:
        app(prog_name="firmloop", windows_expand_args=False)
    finally:
        gc.freeze()  # Or Python would search all that is left for garbage as it exits.
