"""Lists, drawn as lines that never break an id: the inbox, cases, events and judgements."""

from collections.abc import Sequence
from datetime import datetime

from rich.cells import cell_len
from rich.text import Text

from firmloop.cases.artifacts import Artifact
from firmloop.cases.changes import MAX_CHANGES
from firmloop.cases.events import Kind
from firmloop.cases.views import Case, Effect, Event, Request
from firmloop.cli import diffs, screens
from firmloop.cli.text import indented, labelled, section
from firmloop.presentation.formatting import TITLES, event_summary, inline, length, literal, stamp, time_left

_BRIEF = 100
_EVENT_STYLES: dict[str, str] = {
    **dict.fromkeys((Kind.APPROVED, Kind.AUTO_APPROVED, Kind.EFFECT_SUCCEEDED, Kind.COMPLETED), "green"),
    **dict.fromkeys((Kind.POLICY_BLOCKED, Kind.BLOCKED, Kind.EFFECT_UNKNOWN, Kind.ESCALATED, Kind.EXPIRED), "yellow"),
    **dict.fromkeys((Kind.REFUSED, Kind.REJECTED, Kind.TOOL_FAILED, Kind.EFFECT_FAILED, Kind.FAILED), "red"),
    Kind.CASE_REJECTED: "red",
}


def columns(rows: Sequence[Sequence[tuple[str, str]]]) -> list[Text]:
    """Cells of text and style, padded to line up. A Rich table would fold or cut them to fit the screen."""
    widths = [max(cell_len(text) for text, _ in column) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = zip(row, widths, strict=True)
        lines.append(Text.assemble(*((text + " " * (width + 2 - cell_len(text)), s) for (text, s), width in cells)))
        lines[-1].rstrip()
    return lines


def inbox_lines(requests: list[Request], now: datetime) -> list[Text]:
    lines = []
    for at, request in enumerate(requests, 1):
        about = f"{inline(request.domain)}, for {inline(request.requester)}; {time_left(request.expires_at, now)}"
        title = (f"{TITLES[request.kind]}: ", "bold")
        lines.append(
            Text.assemble((f"{at}. ", "cyan"), title, inline(_headline(request), _BRIEF), (f"  {about}", "dim"))
        )
        lines.append(Text(f"   {inline(request.id)}"))
    return lines


def _headline(request: Request) -> str:
    return f"{request.title}: {request.prompt}" if request.title else request.prompt


def effect_lines(effects: list[Effect]) -> list[Text]:
    rows = [[(title, "bold") for title in ("Sent", "Case", "Effect", "Cost", "Approved by", "About")]]
    for effect in effects:
        approvers, about = ", ".join(effect.approvers) or "automatic", effect.title or literal(effect.arguments)
        cells = (stamp(effect.at), effect.case_id, effect.tool, f"{effect.cost:f}", approvers)
        rows.append([*((inline(cell), "") for cell in cells), (inline(about, _BRIEF), "")])
    return columns(rows)


def case_list_lines(cases: list[Case], now: datetime) -> list[Text]:
    rows = [[(title, "bold") for title in ("Case", "Status", "Domain", "Requester", "Age", "Stands at")]]
    for case in cases:
        stands = inline(case.reason or "", _BRIEF)
        if request := case.pending:
            stands = f"{request.kind} by {screens.audience(request)}; {time_left(request.expires_at, now)}"
        stands = f"{inline(case.title, _BRIEF)}: {stands}".removesuffix(": ") if case.title else stands
        rest = (inline(case.domain), inline(case.requester), length(now - case.started_at), stands)
        status = (case.status, screens.STATUS_STYLES[case.status])
        rows.append([(inline(case.id), ""), status, *((cell, "") for cell in rest)])
    return columns(rows)


def event_lines(events: list[Event], longest: int = _BRIEF) -> list[Text]:
    rows = [
        [
            (f"{event.seq:>3}", "dim"),
            (f"{event.at:%H:%M:%S}", "dim"),
            (inline(event.kind), _EVENT_STYLES.get(event.kind, "")),
            (inline(event.actor or ""), "cyan"),
            (inline(event_summary(event.data), longest), ""),
        ]
        for event in events
    ]
    lines, day = [], None
    for event, line in zip(events, columns(rows), strict=True):
        if day != (day := event.at.date()):
            lines.append(Text(f"{day}, UTC", "bold"))
        lines.append(line)
    return lines


def whole_event_lines(events: list[Event]) -> list[Text]:
    lines = []
    for event in events:
        lines.append(Text(f"{event.seq}. {inline(event.kind)}", f"bold {_EVENT_STYLES.get(event.kind, '')}"))
        head = {"at": stamp(event.at), "actor": event.actor, "decision": event.decision, "hash": event.hash}
        lines += indented([*diffs.fields(head), *diffs.fields(event.data)])
    return lines


def judgement_lines(artifacts: list[Artifact]) -> list[Text]:
    return [line for artifact in artifacts for line in (Text(), *_judgement(artifact))][1:]


def _judgement(artifact: Artifact) -> list[Text]:
    standing = [
        "accepted" if artifact.accepted else "not accepted",
        artifact.fate,
        artifact.superseded_by and f"superseded by v{artifact.superseded_by}",
    ]
    title = Text.assemble(
        (f"{inline(artifact.result)} v{artifact.version}", "bold"),
        (f"  {artifact.origin}", "bold cyan"),
        f"  {', '.join(str(each) for each in standing if each)}",
    )
    inputs = ", ".join(f"{name} v{number}" for name, number in artifact.inputs.items())
    source = {"by": artifact.by, "tool": artifact.tool, "model": artifact.model, "from": inputs}
    made = "; ".join([stamp(artifact.at), *(f"{what} {name}" for what, name in source.items() if name)])
    lines = [Text(inline(made), "dim"), *(labelled("Reason: ", artifact.reason) if artifact.reason else ())]
    lines += section("Value", screens.value_lines(artifact.value))
    cut = f", the first {MAX_CHANGES}" if len(artifact.changes) >= MAX_CHANGES else ""
    lines += section(f"Changes from v{artifact.version - 1}{cut}", diffs.changed(artifact.changes))
    effects = [f"{each['tool']} (event {each['seq']}): {literal(each['value'], _BRIEF)}" for each in artifact.effects]
    lines += section("Effects that rest on it", [Text(inline(each), "green") for each in effects])
    return [title, *indented(lines)]
