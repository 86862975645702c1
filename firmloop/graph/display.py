"""What a client of the graph is shown. It is a copy for display: nothing is ever read back from it."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import orjson

from firmloop.cases.errors import FirmloopError
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.calls import LeaseTaken
from firmloop.cases.hashing import Ref
from firmloop.cases.projections import reason_view
from firmloop.cases.state.requests import OpenRequest
from firmloop.cases.values import as_json, check_size, write
from firmloop.cases.views import to_json
from firmloop.loop.binding import StoredValue
from firmloop.loop.run import Run
from firmloop.nodes.policy import Route
from firmloop.nodes.wiring import PAUSE_NODES
from firmloop.policy.decisions import Ask, CallTool, Decision, Fail, RequestApproval, Wait
from firmloop.tools.history import latest_said

SHOWN_MESSAGES = 100
LONGEST_VALUE = 2000
"""In bytes, for each argument and outcome of a call."""
_OUTCOME_DATA = ("result", "version")
_OUTCOME_CONTENT = ("value", "text", "proposal", "problems", "error", "reason")
_WHY = {
    "lookup": "Its Result is needed, and has not been read since its inputs or the world may have changed.",
    "validate": "This version has not been checked against these inputs.",
    "repair": "The Result has problems, and repairs are left.",
    "correct": "The Result has problems that no tool may repair.",
    "choose": "Several actions are allowed.",
    "effect": "It is approved, so it goes through the gate.",
    "recheck": "Older code opened the Request, or took the approval.",
    "approve": "The effect needs its approval.",
    "ask": "The question awaits its answer.",
    **dict.fromkeys(("reconcile", "resend", "resolve"), "The effect's outcome is unknown."),
}


class Display:
    """The updates to state in one run. They are blank if the caller is named, and may not read the case."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._shown: dict[str, object] = {}
        """For each key that this run has written, what its value was made from."""
        self._parse = lru_cache(2 * SHOWN_MESSAGES)(lambda body: portable(as_json(body)))

    @property
    def is_hidden(self) -> bool:
        run = self._run
        return run.actor is not None and not run.case.workflow.readers.admits(run.actor)

    def where_it_stands(self) -> dict[str, Any]:
        """What any step shows: the case, and why the caller's command was refused, if it was."""
        run = self._run
        refused = run.refusal and portable(f"{type(run.refusal).__name__}: {run.refusal}")
        if not run.case.seq or not hasattr(run, "adapter"):
            return {"refused": refused}
        if self.is_hidden:
            self._shown.clear()
            blank = dict.fromkeys(("seq", "status", "reason", "results", "messages", "decision", "call"))
            return {**blank, "refused": refused}
        shown = self.case() | ({"refused": refused} if self._is_new("refused", refused) else {})
        return shown | {"call": None} if run.case.workflow.erased else shown

    def after_policy(self, route: Route) -> dict[str, Any]:
        shown = self.where_it_stands()
        return shown | {"decision": portable(_decision(self._run, route))} if shown.get("seq") else shown

    def after_tool(self) -> dict[str, Any]:
        run, call, shown = self._run, self._run.last_call, self.where_it_stands()
        if call is None or self.is_hidden:
            return shown
        events = (event for event in run.recent if event.seq > call.after and not isinstance(event, LeaseTaken))
        arguments = {name: _bounded(value) for name, value in call.arguments.items() if name != "model"}
        outcome = _outcome(run, next(events, None))
        return shown | {
            "call": portable({"tool": call.tool, "inputs": call.inputs, "arguments": arguments, "outcome": outcome})
        }

    def at_pause(self, node: str) -> Any:
        if self.is_hidden:
            return {"kind": "wait", "case_id": self._run.case_id}
        return portable(to_json(PAUSE_NODES[node](self._run)))

    def case(self) -> dict[str, Any]:
        """Where the case stands. Apart from `seq`, only what this run has not yet shown as it is."""
        run, case = self._run, self._run.case
        shown: dict[str, Any] = {"seq": case.seq}
        if self._is_new("status", status := str(case.workflow.shown_status)):
            shown["status"] = status
        if self._is_new("reason", reason := reason_view(case, run.read)):
            shown["reason"] = portable(reason)
        if self._is_new("results", results := {name: each.value for name, each in case.domain.results.items()}):
            shown["results"] = {name: self._json(ref) for name, ref in results.items()}
        if self._is_new("messages", (case.domain.messages, case.domain.reply, case.workflow.erased)):
            said = latest_said(run, SHOWN_MESSAGES)
            shown["messages"] = [
                {"id": f"said-{each.seq}", "type": "human" if each.actor else "ai", "content": self._json(each.text)}
                for each in said
            ]
        return shown

    def _is_new(self, key: str, source: object) -> bool:
        is_new = key not in self._shown or self._shown[key] != source
        self._shown[key] = source
        return is_new

    def _json(self, ref: Ref | None) -> Any:
        return self._parse(self._run.read(ref)) if ref else None


def _decision(run: Run, route: Route) -> dict[str, Any] | None:
    decision, request = route.decision, run.case.workflow.request
    if decision is None:
        return None
    if request and isinstance(decision, Wait):
        decision = _opening(request)
    return {
        "kind": decision.decided.kind,
        "tool": decision.decided.subject,
        "allowed": list(route.allowed),
        "proposal": route.proposal,
        "refused": route.refused,
        "why": _why(run, decision, route),
    }


def _opening(request: OpenRequest) -> Decision:
    return RequestApproval(request.subject) if request.purpose == "approve" else Ask(request.purpose, request.subject)


def _why(run: Run, decision: Decision, route: Route) -> str:
    if route.refused:
        return f"The chooser proposed {route.refused!r}, which is not allowed."
    match decision:
        case Wait() | Fail():
            return decision.reason or ("A call is under way." if run.case.workflow.lease else "It awaits a message.")
        case RequestApproval():
            return _WHY["approve"]
        case CallTool(mode=mode) | Ask(purpose=mode) if mode in _WHY and (mode != "ask" or run.case.workflow.request):
            return _WHY[mode]
    if len(route.allowed) > 1:
        return "The chooser picked it." if run.services.chooser() else "It is the first that was declared."
    if route.allowed:
        return "It is the only action allowed."
    return "Nothing is left to do." if decision.decided.kind == "complete" else "The Adapter asked for it."


def _outcome(run: Run, event: CaseEvent | None) -> dict[str, Any] | None:
    """Show the event that says how a call ended, as in the audit trail. None if another process moved first."""
    if event is None:
        return None
    data = {name: value for name, value in event.stored_data().items() if name in _OUTCOME_DATA}
    refs = {name: ref for name, ref in event.stored_content().items() if name in _OUTCOME_CONTENT}
    return {"event": str(event.kind), **data, **{name: _bounded(StoredValue(run.read(refs[name]))) for name in refs}}


def _bounded(value: Any) -> Any:
    """A value as JSON or, if that is long, its beginning as text."""
    try:
        body = value if isinstance(value, StoredValue) else _write_beginning(value)
    except FirmloopError:
        return f"(a {type(value).__name__} that is too large to show, or is not JSON)"
    return as_json(body) if len(body) <= LONGEST_VALUE else body[:LONGEST_VALUE].decode(errors="ignore") + "…"


def _write_beginning(value: Any) -> bytes:
    """Write a value as JSON. Of a long list or text, write only enough to fill what is shown."""
    length = LONGEST_VALUE if isinstance(value, str) else 16
    while True:
        is_cut = type(value) in (list, str) and len(value) > length
        part = value[:length] if is_cut else value
        check_size("It", part, 100 * LONGEST_VALUE, 64)
        body = write(part)
        if not is_cut or len(body) > LONGEST_VALUE:
            return body
        length *= 4


def portable(value: Any) -> Any:
    """JSON without the two things that checkpointers fail on: NUL, and integers beyond 64 bits."""
    with suppress(orjson.JSONEncodeError):  # It finds both far sooner than a walk through the value would.
        if b"\\u0000" not in orjson.dumps(value):
            return value
    return _escaped(value)


def _escaped(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace("\0", "\\u0000").encode(errors="backslashreplace").decode()
    if isinstance(value, dict):
        return {_escaped(key): _escaped(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_escaped(item) for item in value]
    return str(value) if isinstance(value, int) and not -(2**63) <= value < 2**64 else value
