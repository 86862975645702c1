"""A case and its open Request, drawn for the person who must decide."""

from datetime import datetime
from itertools import accumulate, zip_longest
from typing import Any

from rich.text import Text

from firmloop.cases.changes import MAX_CHANGES
from firmloop.cases.json_schema import JsonSchema, properties, split_null
from firmloop.cases.sessions import Status
from firmloop.cases.views import Case, Request, Result, to_json
from firmloop.cli import diffs
from firmloop.cli.text import labelled, section
from firmloop.presentation.formatting import TITLES, inline, length, literal, stamp, time_left

STATUS_STYLES = {
    Status.RUNNING: "cyan",
    Status.WAITING: "yellow",
    Status.BLOCKED: "magenta",
    Status.FAILED: "red",
    Status.COMPLETED: "green",
    Status.REJECTED: "yellow",
    Status.CANCELLED: "dim",
}
_BRIEF = 140
_CHANGES_SHOWN = 8
_ROWS_BESIDE_A_PREVIEW = 8
_ROW = 100
_FOLDED = "(folded; `firmloop show --full` has it)"


def case_lines(case: Case, now: datetime, *, results: bool = False, full: bool = False) -> list[Text]:
    status = (case.status, f"bold {STATUS_STYLES[case.status]}")
    started = f"  {inline(case.domain)}, for {inline(case.requester)}"
    lines = [Text.assemble(("Case ", "bold"), inline(case.id), "  ", status, (started, "dim"))]
    if case.reason:
        lines += labelled("", case.reason, STATUS_STYLES[case.status])
    if case.parent:
        lines.append(Text(f"A child of {inline(case.parent)}", "dim"))
    for name, progress in case.children.items():
        counts = ", ".join(f"{number:,} {status}" for status, number in progress.statuses.items())
        lines.append(
            Text(f"{inline(name)}: {progress.ended:,} of {progress.total:,} have ended ({counts or 'none started'}).")
        )
    for each in case.waiting_for:
        if each.until and each.kind != "time":
            lines.append(Text(f"The wait for {inline(each.name)} expires at {stamp(each.until)}."))
    if case.wake_at and not case.waiting_for:
        lines.append(Text(f"The next attempt is due in {length(case.wake_at - now)}, at {stamp(case.wake_at)}."))
    if results or case.status == Status.COMPLETED:
        lines += section("Results", [_result(name, result) for name, result in case.results.items()])
    if results and case.used:
        lines += labelled("Used: ", ", ".join(f"{what} {amount}" for what, amount in case.used.items()))
    if case.reply:
        lines += [Text(), *labelled("Reply: ", case.reply)]
    return [*lines, Text(), *request_lines(case.pending, now, full=full)] if case.pending else lines


def _result(name: str, result: Result) -> Text:
    about = ", ".join(filter(None, (f"v{result.version}", result.source, result.fate)))
    return Text.assemble((inline(name), "cyan"), (f" ({about}) ", "dim"), literal(to_json(result)["value"], _BRIEF))


def request_lines(request: Request, now: datetime, *, full: bool = False) -> list[Text]:
    shown = request.preview
    lines = [
        *labelled(f"{TITLES[request.kind]}: ", request.prompt),
        Text(f"Request {inline(request.id)}", "dim"),
        Text(f"For {audience(request)}; {time_left(request.expires_at, now)}", "dim"),
    ]
    if request.kind == "interaction":
        return lines + _question(request)
    lines += section("Preview", [] if shown is None else diffs.preview(shown))
    lines += argument_lines(request, full=full)
    lines += section("Changed since the last request", change_lines(request))
    if request.earlier:
        lines += [Text("This effect has run before. Approving runs it again.", "bold yellow")]
        lines += section("The earlier run", diffs.fields(request.earlier))
    if request.cost:
        lines += labelled("Cost: ", str(request.cost))
    if request.kind == "approval" and (terms := waits(request)):
        lines += labelled("Once approved, it waits for: ", terms)
    if request.exclusive:
        lines += labelled("One case at a time for: ", request.exclusive)
    if request.checks:
        lines += labelled("Checks passed: ", ", ".join(request.checks))
    if request.kind == "resolution":
        lines += labelled("Idempotency key: ", str(request.key))
    return lines + problem_lines(request)


def waits(request: Request) -> str:
    signals = [f"the signal {name}" for name in request.waits_for]
    return " and ".join([*signals, *([stamp(request.not_before)] if request.not_before else [])])


def argument_lines(request: Request, *, full: bool = False) -> list[Text]:
    cut, lines = [] if full else folded_arguments(request), []
    for name, value in (request.arguments or {}).items():
        if name in cut:
            lines.append(Text.assemble((f"{inline(name)}: ", "cyan"), (_FOLDED, "dim")))
        else:
            lines += diffs.fields({name: value}, None if full else request.preview)
    if request.defaults:
        lines.append(Text(f"Not in the call, so the tool's own defaults: {inline(', '.join(request.defaults))}", "dim"))
    return section(f"Arguments of {inline(request.tool)}", lines)


def folded_arguments(request: Request) -> list[str]:
    """The longest arguments, as many as would push an approval's preview off the screen."""
    if request.kind != "approval" or not request.preview:
        return []
    rows = {
        name: sum(len(line) // _ROW + 1 for line in diffs.fields({name: value}, request.preview))
        for name, value in (request.arguments or {}).items()
    }
    names = sorted(rows, key=rows.__getitem__)
    totals = zip(names, accumulate(rows[name] for name in names), strict=True)
    return [name for name, total in totals if total > _ROWS_BESIDE_A_PREVIEW and rows[name] > 2]


def audience(request: Request) -> str:
    asked = [str(part.audience) for part in request.parts if part.status == "open"]
    notes = [" and ".join(asked) or str(request.audience)]
    if later := [str(part.audience) for part in request.parts if part.status == "later"]:
        notes.append(f"then {', then '.join(later)}")
    if request.quorum > 1:
        by = f" ({', '.join(request.approvers)})" if request.approvers else ""
        notes.append(f"{len(request.approvers)} of {request.quorum} approvals{by}")
    if request.escalated:
        notes.append(f"escalated to {', '.join(request.escalated)}")
    return inline("; ".join(notes))


def problem_lines(request: Request) -> list[Text]:
    kinds = (("Warning: ", request.warnings, "yellow"), ("Problem: ", request.problems, "red"))
    return [line for label, found, style in kinds for each in found for line in labelled(label, str(each), style)]


def change_lines(request: Request) -> list[Text]:
    lines, more = diffs.changed(request.changes[:_CHANGES_SHOWN], _BRIEF), len(request.changes) - _CHANGES_SHOWN
    at_least = "at least " if len(request.changes) >= MAX_CHANGES else ""
    return [*lines, Text(f"and {at_least}{more} more", "dim")] if more > 0 else lines


def _question(request: Request) -> list[Text]:
    lines, schema = _target(request), request.schema or {}
    if request.value is not None:
        lines += section("As it stands", value_lines(request.value))
    else:
        hints = {name: describe_field(name, schema, schema) or "any value" for name in properties(schema)}
        lines += section("Fields", diffs.fields(hints))
    options = enumerate(zip_longest(request.options, request.labels), 1)
    lines += section("Options", [_option(marker(request, at), option, label) for at, (option, label) in options])
    if not request.required:
        lines.append(Text(f"Optional. If it is skipped or expires, the answer is {literal(request.default)}.", "dim"))
    return lines + problem_lines(request)


def _target(request: Request) -> list[Text]:
    target = request.target
    if request.target_version:
        return section(f"About {inline(target)}, version {request.target_version}", value_lines(request.target_value))
    if isinstance(target, str) and "\n" not in target:
        return [Text(f"About {inline(target)}", "dim")]
    return [] if target is None else section("About", diffs.preview(target))


def marker(request: Request, at: int) -> str:
    """What picks an option at the prompt. It is never also an option, as `2` might be."""
    names = {str(each).strip() for each in (*request.options, *request.labels)}
    return f"#{at}" if any(name.isdecimal() for name in names) else str(at)


def _option(marker: str, option: Any, label: str | None) -> Text:
    spelt = inline(option) if isinstance(option, str) else literal(option)
    return Text.assemble((f"{marker}. ", "cyan"), spelt, (f"  {inline(label)}" if label else "", "dim"))


def value_lines(value: Any) -> list[Text]:
    return diffs.fields(value if isinstance(value, dict) and value else {"value": value})


def describe_field(name: str, schema: JsonSchema, root: JsonSchema) -> str:
    forms, _ = split_null(schema["properties"][name], root)
    kinds = [str(kind) for form in forms for kind in form.get("enum") or [form.get("format") or form.get("type", "")]]
    notes = (" or ".join(filter(None, kinds)), None if name in schema.get("required", ()) else "optional")
    return ", ".join(filter(None, notes))
