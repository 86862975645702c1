"""Declaring a command: it gains the shared options, and a refusal becomes one message and an exit code."""

import inspect
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Annotated, Any, Concatenate, ParamSpec, TextIO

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
    _shared("tenant", str | None, "--tenant", "TENANT", "Their tenant. By default FIRMLOOP_TENANT, else none."),
    _shared(
        "domain_specs",
        list[str] | None,
        "--domain",
        "MODULE:NAME",
        "A domain to load, or a .py file of them; may be repeated. By default those in FIRMLOOP_DOMAINS.",
    ),
    _shared("as_json", bool, "--json", None, "Print JSON and nothing else, and never prompt."),
]


@contextmanager
def _reserved_stdout() -> Iterator[TextIO]:
    """Standard output for the JSON alone. What a domain's code prints, or a program it runs, goes to standard error."""
    stdout = sys.stdout
    with ExitStack() as stack:
        if stdout is sys.__stdout__:
            sys.stdout.flush()
            stdout = stack.enter_context(open(os.dup(1), "w", encoding="utf-8"))
            stack.callback(os.dup2, stdout.fileno(), 1)
            os.dup2(2, 1)
        stack.enter_context(redirect_stdout(sys.stderr))
        yield stdout


class Commands:
    """One panel of `--help`. Decorate a function with `add`; its first parameter is given the `Shell`."""

    def __init__(self, panel: str) -> None:
        self._panel, self._functions = panel, dict[str, Callable[..., None]]()

    @property
    def names(self) -> list[str]:
        return list(self._functions)

    def add(self, function: Callable[Concatenate[Shell, P], None]) -> Callable[Concatenate[Shell, P], None]:
        self._functions[function.__name__.rstrip("_").replace("_", "-")] = function
        return function

    def register(self, app: typer.Typer, names: Iterable[str]) -> None:
        for name in names:
            function = self._functions[name]
            app.command(name, help=inspect.getdoc(function), rich_help_panel=self._panel)(_with_shell(function))


def _with_shell(function: Callable[..., None]) -> Callable[..., None]:
    """Return a function that takes the shared options in place of the `Shell`."""

    def run(*args: Any, **given: Any) -> None:
        with ExitStack() as resources:
            stdout = resources.enter_context(_reserved_stdout()) if given["as_json"] else sys.stdout
            shell = Shell(resources, stdout, **{each.name: given.pop(each.name) for each in _SHARED})
            try:
                function(shell, *args, **given)
            except FirmloopError as error:
                shell.fail(str(error))

    parameters = [*list(inspect.signature(function).parameters.values())[1:], *_SHARED]
    run.__dict__["__signature__"] = inspect.Signature(parameters)
    return run
