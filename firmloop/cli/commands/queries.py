"""Commands that only read. They need no domain."""

import shlex
from contextlib import suppress
from typing import Annotated

from rich.text import Text
from typer import Argument, Option

from firmloop.cases.errors import NotFound
from firmloop.cases.sessions import Status
from firmloop.cases.views import Case, to_json
from firmloop.cli import listings, prompts, screens
from firmloop.cli.command_group import Commands
from firmloop.cli.durations import duration
from firmloop.cli.filters import Count, Labels, Search, Since, Until, shared_filters
from firmloop.cli.inputs import amount_from
from firmloop.cli.runner import Runner, store_time
from firmloop.cli.shell import Shell
from firmloop.cli.text import joined, plain
from firmloop.operations.csv_export import effects_csv
from firmloop.policy.requests import case_of, seq_of
from firmloop.runtime.filters import CaseFilters, EffectFilters
from firmloop.runtime.reader import Reader

commands = Commands("Read")

AnyId = Annotated[str, Argument(metavar="CASE", help="The id of a case, or of one of its requests.")]
ByAge = Annotated[str, Option(metavar="ORDER", help="newest or oldest.")]
Limit = Annotated[int, Option(min=1, max=10_000, metavar="N", help="The most to list.")]


def _case_id(shell: Shell, reader: Reader, given: str) -> str:
    may_be_request = seq_of(given) and case_of(given) and given.isprintable()
    return case_of(given) if may_be_request and not reader.ledger.load_for(given.strip(), shell.viewer) else given


def _say_count(shell: Shell, count: int) -> None:
    shell.emit({"count": count}, lambda _: str(count))


def _listed(lines: list[Text], otherwise: str) -> Text:
    return joined(lines) if lines else plain(otherwise)


@commands.add
def show(
    shell: Shell,
    case: AnyId,
    result: Annotated[str | None, Option(metavar="NAME", help="Print only this Result's value, whole.")] = None,
    full: Annotated[bool, Option("--full", help="Show the arguments that a preview leaves folded.")] = False,
) -> None:
    """Show where a case stands, and its open request."""
    reader = shell.reader()
    found = reader.get(_case_id(shell, reader, case), by=shell.viewer)
    if result is None:
        Runner(shell).present(found, store_time(reader), results=True, full=full)
    elif result.strip() in found.results:
        shell.emit(to_json(found.results[result.strip()])["value"], lambda value: joined(screens.value_lines(value)))
    else:
        raise NotFound(f"This case has no Result {result!r:.80}. It has {', '.join(found.results)}.")


@commands.add
def inbox(
    shell: Shell,
    limit: Limit = 50,
    sort: Annotated[str, Option(metavar="ORDER", help="urgent, cost, newest or oldest.")] = "urgent",
    labels: Labels = None,
    search: Search = None,
    since: Since = None,
    until: Until = None,
    count: Count = False,
) -> None:
    """List the requests that wait for you, the most urgent first."""
    reader, actor = shell.reader(), shell.actor
    wanted = shared_filters(shell, labels, search, since, until)
    if count:
        _say_count(shell, reader.count_inbox(actor, **wanted))
        return
    requests = reader.inbox(actor, limit, sort=sort, **wanted)
    roles = f"with the role {' or '.join(sorted(actor.roles))}" if actor.roles else "with no --role"
    nothing = f"Nothing waits for {actor.name}, {roles}, in {reader.ledger.database.name}."
    shell.emit(requests, lambda found: _listed(listings.inbox_lines(found, store_time(reader)), nothing))
    if len(requests) == limit and not shell.as_json:
        shell.note("There may be more: raise --limit.")
    if requests and shell.interactive:
        with suppress(prompts.Postponed):
            numbered = {str(at): request for at, request in enumerate(requests, 1)}
            request = prompts.pick("Open which number, or Enter to leave", numbered)
            Runner(shell).present(reader.get(request.case_id, by=actor), store_time(reader))


@commands.add
def cases(
    shell: Shell,
    status: Annotated[str | None, Option("--status", metavar="STATUS", help=f"One of {', '.join(Status)}.")] = None,
    older_than: Annotated[str | None, Option(metavar="DURATION", help="Started this long ago, such as 2d.")] = None,
    overdue: Annotated[bool, Option("--overdue", help="Past a deadline, an escalation or an expiry.")] = False,
    parent: Annotated[str | None, Option(metavar="CASE", help="Only this case's children.")] = None,
    before: Annotated[str | None, Option(metavar="CASE", help="The next page: those past this case.")] = None,
    limit: Limit = 50,
    sort: ByAge = "newest",
    labels: Labels = None,
    search: Search = None,
    since: Since = None,
    until: Until = None,
    count: Count = False,
) -> None:
    """List cases, newest first. Here --domain NAME filters."""
    age, reader = None if older_than is None else duration("--older-than", older_than), shell.reader()
    wanted: CaseFilters = {
        **shared_filters(shell, labels, search, since, until),
        "status": status,
        "older_than": age,
        "overdue": overdue,
        "parent": parent,
    }
    if count:
        _say_count(shell, reader.count_cases(by=shell.viewer, **wanted))
        return
    found = reader.cases(by=shell.viewer, before=before, limit=limit + 1, sort=sort, **wanted)

    def render(page: list[Case]) -> Text:
        lines = listings.case_list_lines(page, store_time(reader)) if page else []
        return _listed(lines, f"No case matches in {reader.ledger.database.name}.")

    shell.emit(found[:limit], render)
    if len(found) > limit and not shell.as_json:
        shell.note(f"For the next page, add --before {shlex.quote(found[limit - 1].id)}")


@commands.add
def effects(
    shell: Shell,
    tool: Annotated[str | None, Option(metavar="NAME", help="Only this effect.")] = None,
    approved_by: Annotated[str | None, Option(metavar="NAME", help="Only what this person approved.")] = None,
    min_cost: Annotated[str | None, Option(metavar="AMOUNT", help="Only what cost this much or more.")] = None,
    after: Annotated[str | None, Option(metavar="ID", help="The next page: those past this effect.")] = None,
    as_csv: Annotated[bool, Option("--csv", help="Print them all as CSV, for a spreadsheet.")] = False,
    limit: Limit = 50,
    sort: ByAge = "newest",
    labels: Labels = None,
    search: Search = None,
    since: Since = None,
    until: Until = None,
    count: Count = False,
) -> None:
    """List the effects that happened, with their costs and approvers. Here --domain NAME filters."""
    reader, cost = shell.reader(), None if min_cost is None else amount_from("--min-cost", min_cost)
    wanted: EffectFilters = {
        **shared_filters(shell, labels, search, since, until),
        "tool": tool,
        "approved_by": approved_by,
        "min_cost": cost,
    }
    if count:
        _say_count(shell, reader.count_effects(by=shell.viewer, **wanted))
        return
    if as_csv:
        lines = effects_csv(reader.iter_effects(by=shell.viewer, sort=sort, **wanted))
        shell.stdout.buffer.writelines(line.encode() for line in lines)
        shell.stdout.buffer.flush()
        return
    found = reader.effects(by=shell.viewer, after=after, limit=limit + 1, sort=sort, **wanted)
    nothing = f"No effect matches in {reader.ledger.database.name}."
    shell.emit(found[:limit], lambda page: _listed(listings.effect_lines(page) if page else [], nothing))
    if len(found) > limit and not shell.as_json:
        shell.note(f"For the next page, add --after {shlex.quote(found[limit - 1].id)}")


@commands.add
def audit(
    shell: Shell,
    case: AnyId,
    full: Annotated[bool, Option("--full", help="Show all that each event holds.")] = False,
    after: Annotated[int, Option(min=0, max=2**31 - 2, metavar="SEQ", help="Start after this event.")] = 0,
    limit: Annotated[int | None, Option(min=1, max=2**31 - 1, metavar="N", help="The most to list.")] = None,
) -> None:
    """List a case's events."""
    reader = shell.reader()
    events = reader.events(_case_id(shell, reader, case), by=shell.viewer, after=after, limit=limit)
    lines = listings.whole_event_lines if full else listings.event_lines
    shell.emit(events, lambda found: _listed(lines(found), "There is no later event."))


@commands.add
def judgements(shell: Shell, case: AnyId) -> None:
    """List a case's judgements: the original, what replaced it and why, and the effects that rest on each."""
    reader = shell.reader()
    artifacts = reader.artifacts(_case_id(shell, reader, case), by=shell.viewer)
    shell.emit(artifacts, lambda found: _listed(listings.judgement_lines(found), "No judgement has been made."))
