"""A call that repeats another in its thread. A model that has not heard of an outcome tends to try again."""

from collections.abc import Callable
from typing import Any

from firmloop.cases.errors import Problem
from firmloop.cases.exact_calls import shown_arguments
from firmloop.cases.request_types import Approval
from firmloop.middleware.gates import Call
from firmloop.middleware.records import CallRecord, fingerprint
from firmloop.middleware.rules import EQUAL_CALLS, with_signature
from firmloop.tools.functions import describe
from firmloop.tools.signatures import ABSENT


def equal_calls(
    task: Call, checked: dict[str, Any], case_id: str, equal_calls: dict[str, Any] | None = None, **bound: Any
) -> dict[str, Any]:
    """Find the equal calls that have run or are open.

    This case is in the ledger by now, so of two calls that race, at least one sees the other. The answer is kept
    until the arguments change: that another call has moved on is no reason to void an approval.
    """
    shown = shown_arguments(checked)
    if equal_calls is not None and equal_calls["of"] == fingerprint(shown):
        return equal_calls
    found = dict.fromkeys(task.follows, "is open")
    records: list[CallRecord] = bound["calls"](task.thread, but=case_id)
    for record in records:
        other = record.call
        if other is None or other.tool != task.tool or case_id in other.follows:
            continue
        is_equal = other.arguments == task.arguments or record.shown == shown
        if is_equal and (record.has_run or record.is_open or record.is_in_doubt):
            found[record.case.id] = "has run" if record.has_run else "is open"
    return {"of": fingerprint(shown), "cases": found}


def problems(task: Call, checked: dict[str, Any], equal_calls: dict[str, Any] | None = None) -> list[Problem]:
    doubts = [
        Problem(f"The same call may have happened already, and case {case_id} must be settled first.", fix="deny")
        if task.arguments in earlier or shown_arguments(checked) in earlier
        else Problem(f"The outcome of an earlier call of {task.tool}, case {case_id}, was unknown.", fix="warn")
        for case_id, earlier in task.doubts.items()
    ]
    repeated = [
        Problem(f"The same call {state} already in this thread, as case {case_id}.", fix="warn")
        for case_id, state in (equal_calls["cases"] if equal_calls else {}).items()
    ]
    changed = [
        Problem(
            f"This step has run before, and called {task.tool} with other arguments, as case {case_id}. "
            "If this is the same call, its arguments must not change from one run of the step to the next.",
            fix="warn",
        )
        for case_id in task.replaces
    ]
    return doubts + repeated + changed


def with_a_person_for_repeats(approval: Any, operators: str) -> Callable[..., Any]:
    """Return the rule, changed to ask an operator where it would skip people after a doubt or for a repeat."""
    parameters = describe(approval).parameters if callable(approval) else {}
    if callable(approval) and describe(approval).is_async:
        return approval  # type: ignore[no-any-return]  # The domain refuses it.

    def rule(equal_calls: dict[str, Any] | None = None, **values: Any) -> Any:
        found = approval(**values) if callable(approval) else approval
        skips_people = isinstance(found, Approval) and found.automatic_reason is not None
        is_repeat = values["task"].doubts or values["task"].replaces or (equal_calls and equal_calls["cases"])
        return Approval(role=operators) if skips_people and is_repeat else found

    annotations = {name: each.annotation for name, each in parameters.items()}
    return with_signature(rule, {"task": ABSENT, EQUAL_CALLS: ABSENT, **annotations})
