"""One run of a command: who acts, on which store and domains, and where its output goes."""

import gc
import getpass
import json
import logging
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn, TextIO, TypeVar

import typer

from firmloop.cases.errors import NotAuthorized
from firmloop.cases.people import Actor
from firmloop.cases.views import to_json
from firmloop.cli.domains import Loaded, named, with_datafix
from firmloop.runtime.reader import Reader, TenantReader

if TYPE_CHECKING:
    from rich.console import RenderableType

    from firmloop.cli.text import Terminal
    from firmloop.runtime.runtime import Runtime

T = TypeVar("T")
_calls_log, _UNPRINTED = logging.getLogger("firmloop.calls"), logging.NullHandler()


class ExitCode(IntEnum):
    """Typer exits with 2 for a mistake in the command line, and with 130 for an interrupt."""

    REFUSED = 1
    CASE_FAILED = 3
    FOUND = 4
    """A check ran and found something, or some of many answers were refused."""


@dataclass
class Shell:
    resources: ExitStack
    """Closed when the command ends."""
    stdout: TextIO
    """The real one: with `--json`, `print` goes to standard error."""
    store: str | None
    as_name: str | None
    roles: list[str] | None
    domain_specs: list[str] | None
    as_json: bool
    tenant: str | None = None

    def __post_init__(self) -> None:
        # `--role a,b` is two roles, but a directory's `cn=a,ou=b` is one.
        self.roles = [role for each in self.roles or () for role in ([each] if "=" in each else each.split(","))]
        if self.as_name is None:
            self.as_name = os.environ.get("FIRMLOOP_ACTOR", "").strip() or None
        if self.tenant is None:
            self.tenant = os.environ.get("FIRMLOOP_TENANT", "").strip() or None
        # Python prints a warning that has no handler, and these would only repeat the command's result.
        _calls_log.addHandler(_UNPRINTED)
        self.resources.callback(self.print_calls)

    def print_calls(self) -> None:
        """Let the log of calls be printed, for a command that takes other people's."""
        _calls_log.removeHandler(_UNPRINTED)

    @cached_property
    def terminal(self) -> "Terminal":
        """Where text goes. A command that prints only JSON never asks for it, and so does not import Rich."""
        from firmloop.cli.text import Terminal

        return Terminal(self.stdout, sys.stderr)

    @property
    def actor(self) -> Actor:
        try:
            name = getpass.getuser() if self.as_name is None else self.as_name
        except (KeyError, OSError):
            raise NotAuthorized("This account has no login name. Say who acts with --as NAME.") from None
        return Actor(name, self.roles or (), tenant=self.tenant)

    @property
    def names_actor(self) -> bool:
        return self.as_name is not None or bool(self.roles)

    @property
    def viewer(self) -> Actor | None:
        """Whose right to read is checked. With no one named, `reader` reads it all, or all of the tenant's."""
        return self.actor if self.names_actor or self.tenant is not None else None

    @property
    def interactive(self) -> bool:
        return not self.as_json and sys.stdin is not None and sys.stdin.isatty() and self.stdout.isatty()

    def reader(self) -> Reader:
        """For commands that only read. It does not wait for LangGraph to import."""
        kind = TenantReader if self.tenant is not None and not self.names_actor else Reader
        return self.resources.enter_context(kind(self.store))

    def domains(self) -> list[Loaded]:
        """Those that `--domain` or FIRMLOOP_DOMAINS name, and datafix."""
        return with_datafix(named(self.domain_specs))

    def runtime(self, *loaded: Loaded, **options: Any) -> "Runtime":
        """By default with `domains()`."""
        from firmloop.runtime.runtime import Runtime

        gc.freeze()  # What the imports made lives as long as the process, so no collection need visit it.
        return self.resources.enter_context(Runtime(*(loaded or self.domains()), store=self.store, **options))

    def emit(self, view: T, render: Callable[[T], "RenderableType"]) -> None:
        """Print a command's result: as JSON with `--json`, else as `render` draws it."""
        if self.as_json:
            print(json.dumps(to_json(view), indent=2 if self.stdout.isatty() else None), file=self.stdout, flush=True)
        else:
            self.terminal.show(render(view))

    def note(self, message: str) -> None:
        self.terminal.note(message)

    def fail(self, message: str, code: int = ExitCode.REFUSED) -> NoReturn:
        self.terminal.error(message)
        raise typer.Exit(code)
