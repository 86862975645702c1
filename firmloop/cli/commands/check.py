"""Checking a domain before it meets a real case."""

from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text
from typer import Argument, Option

from firmloop.cli import domains, inputs
from firmloop.cli.command_group import Commands
from firmloop.cli.shell import ExitCode, Shell
from firmloop.cli.text import joined, labelled, plain, quoted_line
from firmloop.presentation.formatting import inline, parse_json

if TYPE_CHECKING:
    from firmloop.testing.reports import Report

commands = Commands("Test a domain")


@commands.add
def check(
    shell: Shell,
    domain: Annotated[str, Argument(metavar="DOMAIN", help="A .py file, module:attribute, or a loaded domain.")],
    samples: Annotated[
        str | None, Option(metavar="FILE", help="JSON: a list of values for each Result. Others are made up.")
    ] = None,
    run: Annotated[list[str] | None, Option(metavar="TOOL", help="A tool to really run; may be repeated.")] = None,
    paths: Annotated[int, Option(min=1, metavar="N", help="The most cases to try.")] = 300,
    strict: Annotated[bool, Option("--strict", help="Fail on a warning too.")] = False,
) -> None:
    """Look for dead ends in a domain, with sample values. It uses no store, and runs no lookup, model or effect."""
    given = {} if samples is None else parse_json(samples, inputs.read_text(samples))
    if not isinstance(given, dict):
        shell.fail(f'{samples} must hold an object of lists, such as {{"task": [...]}}.')
    loaded = domains.find(domain, shell.domain_specs)
    from firmloop.testing.exploring import explore

    report = explore(loaded, given, run=[name.strip() for name in run or ()], paths=paths)
    shell.emit(report, _lines)
    if not report and samples is None:
        shell.note('Made-up values may be the cause. Try --samples FILE: {"task": [...], "RESULT": [...]}')
    if not report or (strict and report.findings):
        raise typer.Exit(ExitCode.FOUND)


def _lines(report: "Report") -> Text:
    lines = [plain(report.summary, "bold")]
    for finding in report.findings:
        lines += labelled(f"{finding.severity}: ", finding.message, "red" if finding.severity == "error" else "yellow")
        lines += [quoted_line(inline(step)) for step in finding.path]
    return joined([*lines, *(plain(f"limit: {inline(each)}", "dim") for each in report.limits)])
