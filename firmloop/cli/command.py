"""Declaring a command: it gains the shared options, and a refusal becomes one message and an exit code."""

import inspect
import sys
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from typing import Annotated, Any, Concatenate, ParamSpec

import typer

from firmloop.cases.errors import FirmloopError
from firmloop.cli.shell import Shell

P = ParamSpec("P")


def _shared(name: str, kind: Any, flag: str, metavar: str | None, help_: str) -> inspect.Parameter:
    option = typer.Option(flag, metavar=metavar, help=help_, rich_help_panel="Shared options", show_default=False)
    default = False if kind is bool else None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])


_SHARED = [
    _shared("store", str | None, "--store", "URL", "By default FIRMLOOP_STORE, else a SQLite file under .firmloop/."),
    _shared("as_name", str | None, "--as", "NAME", "Who acts. By default FIRMLOOP_ACTOR, else your login name."),
    _shared("roles", list[str] | None, "--role", "ROLE", "A role that they hold; may be repeated."),
    _shared(
        "domain_specs",
        list[str] | None,
        "--domain",
        "MODULE:NAME",
        "A domain to load; may be repeated. By default those in FIRMLOOP_DOMAINS.",
    ),
    _shared("as_json", bool, "--json", None, "Print JSON and nothing else, and never prompt."),
]


class Commands:
    """One panel of `--help`. Decorate a function with `add`; its first parameter is given the `Shell`."""

    def __init__(self, panel: str) -> None:
        self.typer, self._panel = typer.Typer(), panel

    def add(self, function: Callable[Concatenate[Shell, P], None]) -> Callable[Concatenate[Shell, P], None]:
        def run(*args: Any, **given: Any) -> None:
            with ExitStack() as resources:
                shell = Shell(resources, **{each.name: given.pop(each.name) for each in _SHARED})
                if shell.as_json:
                    resources.enter_context(redirect_stdout(sys.stderr))  # A domain's own code may print.
                try:
                    function(shell, *args, **given)
                except FirmloopError as error:
                    shell.fail(str(error))

        parameters = [*list(inspect.signature(function).parameters.values())[1:], *_SHARED]
        run.__dict__["__signature__"] = inspect.Signature(parameters)
        name = function.__name__.rstrip("_").replace("_", "-")
        self.typer.command(name, help=inspect.getdoc(function), rich_help_panel=self._panel)(run)
        return function
