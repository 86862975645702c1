"""Commands that weigh the record: what people did with proposals, and what a change would have done."""

import re
from contextlib import suppress
from typing import Annotated, Any

import typer
from rich.progress import MofNCompleteColumn, Progress
from typer import Argument, Option

from firmloop.cases.errors import InvalidAnswer, NotPerformed
from firmloop.cases.labels import parse_labels
from firmloop.cli import domains, reports
from firmloop.cli.command_group import Commands
from firmloop.cli.durations import when
from firmloop.cli.filters import Labels, Since, Until, only_domain
from firmloop.cli.shell import ExitCode, Shell
from firmloop.operations.statistics.reports import ModelBacktest, is_figure
from firmloop.operations.verify import LISTED
from firmloop.runtime import models

commands = Commands("Learn from the record")

DomainName = Annotated[str | None, Argument(metavar="DOMAIN", help="Its name, or its code.", show_default=False)]
Name = Annotated[str | None, Option(metavar="NAME", help="Only this row of the table in stats.")]


@commands.add
def stats(
    shell: Shell,
    domain: DomainName = None,
    since: Since = None,
    until: Until = None,
    limit: Annotated[int | None, Option(min=1, metavar="N", help="Read only the newest cases.")] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="The most rows for each grouping. JSON has all.")] = 10,
) -> None:
    """Count what became of a domain's proposals, and what each threshold of cost would have saved and risked."""
    name = _domain_name(shell, domain)
    found = shell.reader().stats(name, limit=limit, **_selection(shell, since, until))
    shell.emit(found, lambda _: reports.stats_text(found, top))


@commands.add
def proposals(
    shell: Shell,
    domain: DomainName = None,
    outcome: Annotated[str | None, Option(metavar="NAME", help="Such as rejected, performed or unknown.")] = None,
    effect: Name = None,
    model: Name = None,
    policy: Name = None,
    validator: Name = None,
    field: Name = None,
    label: Labels = None,
    under: Annotated[str | None, Option(metavar="COST", help="Only those behind this threshold.")] = None,
    spot_check: Annotated[bool, Option("--spot-check", help="Only spot checks.")] = False,
    since: Since = None,
    until: Until = None,
    limit: Annotated[int, Option(min=1, metavar="N")] = 50,
) -> None:
    """List the proposals behind a figure of stats, newest first."""
    name = _domain_name(shell, domain)
    found = shell.reader().proposals(
        name,
        outcome=outcome,
        effect=effect,
        model=model,
        policy=policy,
        validator=validator,
        field=field,
        labels=parse_labels(label or ()),
        under=under,
        spot_check=spot_check,
        limit=limit + 1,
        **_selection(shell, since, until),
    )
    shell.emit(found[:limit], reports.proposals_text)
    if len(found) > limit:
        shell.note("There are more: raise --limit.")


@commands.add
def backtest(
    shell: Shell,
    domain: Annotated[str | None, Argument(metavar="DOMAIN", help="The changed code, such as refunds.py.")] = None,
    since: Since = None,
    until: Until = None,
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help="The most cases to read. With a model, the most drafts (100).")
    ] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="Try this model, named as in FIRMLOOP_MODEL.")] = None,
    model_from: Annotated[str | None, Option(metavar="MODULE:NAME", help="Try a chat model that code makes.")] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="FIELD", help="Leave it out when drafts are compared; may be repeated.")
    ] = None,
    concurrency: Annotated[int, Option(min=1, metavar="N", help="How many drafts are written at a time.")] = 4,
    dry_run: Annotated[bool, Option("--dry-run", help="Only count the calls to the model.")] = False,
    yes: Annotated[bool, Option("--yes", help="Call the model without asking first.")] = False,
    max_error_rate: Annotated[
        str | None, Option(metavar="RATE", help="Exit with 4 if more would be wrong, such as 2% or 0.02.")
    ] = None,
    max_stopped_rate: Annotated[
        str | None, Option(metavar="RATE", help="Exit with 4 if more of what people approved would be stopped.")
    ] = None,
    show: Annotated[list[str] | None, Option(metavar="FIGURE", help="List its cases; may be repeated.")] = None,
    listed: Annotated[int, Option(min=0, metavar="N", help="The most cases to list for each figure.")] = LISTED,
) -> None:
    """Run a changed domain over recorded cases, calling no lookup or effect, and compare with what people did."""
    if model and model_from:
        shell.fail("Give --model or --model-from, not both.")
    for figure in show or ():
        if not is_figure(figure):
            shell.fail(f"--show takes a figure such as now_automatic.rejected or model.worse, not {figure!r:.80}.")
    report = shell.reader().backtest(
        _domain_code(shell, domain),
        _named_model(model) if model is not None else _made_model(model_from) if model_from is not None else None,
        limit=limit,
        ignore=[name.strip() for each in ignore or () for name in each.split(",")],
        concurrency=concurrency,
        progress=None if dry_run else _ProgressDisplay(shell, ask=shell.interactive and not yes),
        dry_run=dry_run,
        max_error_rate=_rate("--max-error-rate", max_error_rate),
        max_stopped_rate=_rate("--max-stopped-rate", max_stopped_rate),
        listed=listed,
        **_selection(shell, since, until),
    )
    shell.emit(report, lambda _: reports.backtest_text(report, show or ()))
    if not report.ok:
        raise typer.Exit(ExitCode.FOUND)


class _ProgressDisplay:
    """A bar on a terminal, and elsewhere a line for each tenth."""

    def __init__(self, shell: Shell, *, ask: bool) -> None:
        self._shell, self._ask = shell, ask
        self._bar = Progress(
            *Progress.get_default_columns(), MofNCompleteColumn(), console=shell.terminal.err, transient=True
        )
        self._task = self._bar.add_task("Writing drafts")

    def __call__(self, done: int, plan: ModelBacktest) -> None:
        shell = self._shell
        self._bar.update(self._task, completed=done, total=plan.drafts)
        if not done:
            shell.note(reports.plan_text(plan))
            if self._ask and plan.calls:
                typer.confirm("Go on?", default=True, abort=True)
            if shell.terminal.err.is_terminal and plan.drafts:
                shell.resources.enter_context(self._bar)
        elif not shell.terminal.err.is_terminal and done * 10 // plan.drafts > (done - 1) * 10 // plan.drafts:
            shell.note(f"{done:,} of {plan.drafts:,} written.")
        if done == plan.drafts and shell.terminal.err.is_terminal:
            self._bar.stop()


def _selection(shell: Shell, since: str | None, until: str | None) -> dict[str, Any]:
    """With no `--as` or `--role`, whoever holds the store's credentials reads it all, or all of `--tenant`."""
    by = shell.actor if shell.names_actor else None
    for option, text in (("--since", since), ("--until", until)):
        if text and re.fullmatch(r"\d+ *m", text.strip(), re.IGNORECASE):
            shell.note(f"{option} {text.strip()} is in minutes. For months, give days, such as 90d.")
    return {"since": when("--since", since), "until": when("--until", until), "by": by, "tenant": shell.tenant}


def _domain_name(shell: Shell, given: str | None) -> str:
    if given is None:
        return only_domain(shell) or domains.name_of(_domain_code(shell, None))
    return domains.name_of(domains.load(given)) if domains.is_code(given) else given


def _domain_code(shell: Shell, given: str | None) -> domains.Loaded:
    if given is not None and domains.is_code(given):
        return domains.load(given)
    loaded = domains.named(shell.domain_specs) if given is None else shell.domains()
    found = [each for each in loaded if given is None or domains.name_of(each) == given.strip()]
    if len(found) != 1:
        names = ", ".join(map(domains.name_of, loaded)) or "none"
        shell.fail(f"Say which domain: one that is loaded ({names}), or its code, such as refunds.py.")
    return found[0]


def _named_model(name: str) -> Any:
    if not name.strip():
        raise InvalidAnswer("--model needs a model's name.")
    try:
        return models.named(name.strip(), "--model", retries=2)
    except NotPerformed as error:
        raise InvalidAnswer(str(error)) from None


def _made_model(spec: str) -> Any:
    from langchain_core.runnables import Runnable

    try:
        found = domains.attribute_of(*spec.strip().rsplit(":", 1)) if ":" in spec else None
        found = found() if callable(found) and not isinstance(found, Runnable) else found
    except (Exception, SystemExit) as error:
        raise InvalidAnswer(f"The model {spec} cannot be loaded: {type(error).__name__}: {error}") from error
    if not isinstance(found, Runnable):
        raise InvalidAnswer(f"--model-from takes module:name of a chat model, or of a function that makes one: {spec}")
    return found


def _rate(option: str, text: str | None) -> float | None:
    if text is None:
        return None
    with suppress(ValueError):
        number = text.strip()
        share = float(f"{number[:-1].strip()}e-2" if number.endswith("%") else number)
        # A bare 1 is more likely meant as 1% than as a limit that nothing can pass.
        if 0 <= share < 1 or (share == 1 and number.endswith("%")):
            return share
    raise InvalidAnswer(f"{option} takes a rate such as 2% or 0.02, not {text!r:.80}.")
