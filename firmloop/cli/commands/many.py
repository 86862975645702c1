"""Commands for many cases at once: deciding in bulk, and the kill switch."""

from typing import Annotated

import typer
from rich.text import Text
from typer import Argument, Option

from firmloop.cases.errors import FirmloopError
from firmloop.cases.suspensions import Suspension
from firmloop.cases.views import Case
from firmloop.cli import inputs
from firmloop.cli.command_group import Commands
from firmloop.cli.commands.cases import OptionalReason, Reason
from firmloop.cli.filters import only_domain
from firmloop.cli.shell import ExitCode, Shell
from firmloop.cli.text import joined, plain
from firmloop.presentation.formatting import inline, stamp

commands = Commands("Many cases")

RequestIds = Annotated[list[str], Argument(metavar="REQUEST...", help="Their ids, or - for one a line on stdin.")]
Tool = Annotated[str | None, Option(metavar="NAME", help="Only this effect.")]
Wait = Annotated[bool, Option(help="Without it, the cases are left to a worker.")]


@commands.add
def approve_many(shell: Shell, requests: RequestIds, reason: OptionalReason = None, wait: Wait = True) -> None:
    """Approve many requests. One that is refused stops no other."""
    _report(shell, shell.runtime().approve_many(_ids(requests), shell.actor, reason=reason, wait=wait))


@commands.add
def reject_many(shell: Shell, requests: RequestIds, reason: OptionalReason = None, wait: Wait = True) -> None:
    """Reject many requests. One that is refused stops no other."""
    _report(shell, shell.runtime().reject_many(_ids(requests), shell.actor, reason=reason, wait=wait))


def _ids(given: list[str]) -> list[str]:
    lines = inputs.given_text(None, inputs.STDIN).splitlines() if given == [inputs.STDIN] else given
    return [line.strip() for line in lines if line.strip()]


def _report(shell: Shell, outcomes: dict[str, Case | FirmloopError]) -> None:
    lines = [
        Text(inline(f"{request}: {each.status}"))
        if isinstance(each, Case)
        else Text(inline(f"{request}: {each}"), "red")
        for request, each in outcomes.items()
    ]
    refusals = {
        request: {"error": type(each).__name__, "message": str(each)}
        for request, each in outcomes.items()
        if isinstance(each, FirmloopError)
    }
    shell.emit({**outcomes, **refusals}, lambda _: joined(lines))
    if refusals:
        raise typer.Exit(ExitCode.FOUND)


@commands.add
def suspend(shell: Shell, reason: Reason, tool: Tool = None) -> None:
    """Stop effects from being sent, in every process. Here --domain NAME narrows it; by default all you operate."""
    domain = only_domain(shell)
    # A domain that has run a case need not be loaded, so a broken deploy cannot stand in the way.
    store = shell.runtime() if shell.domain_specs else shell.reader()
    _show(shell, store.suspend(shell.actor, reason=reason, domain=domain, tool=tool))


@commands.add
def unsuspend(shell: Shell, tool: Tool = None, wait: Wait = True) -> None:
    """Lift a suspension, and run the effects that it held. Give the same --domain and --tool as for suspend."""
    domain = only_domain(shell)
    _show(shell, shell.runtime().unsuspend(shell.actor, domain=domain, tool=tool, wait=wait))


@commands.add
def suspensions(
    shell: Shell, lifted: Annotated[bool, Option("--lifted", help="Add those of the past.")] = False
) -> None:
    """List the suspensions that are in force."""
    _show(shell, shell.reader().suspensions(by=shell.viewer, domain=only_domain(shell), lifted=lifted))


def _show(shell: Shell, found: list[Suspension]) -> None:
    shell.emit(
        found, lambda _: joined([Text(inline(_line(each))) for each in found] or [plain("Nothing is suspended.")])
    )


def _line(it: Suspension) -> str:
    whose = f"the tenant {it.tenant}" if it.tenant else "everyone"
    lifted = f" Lifted by {it.lifted_by} at {stamp(it.lifted_at)}." if it.lifted_at else ""
    return f"{it.by} suspended {it.subject} for {whose} at {stamp(it.at)}: {it.reason}{lifted}"
