"""Getting a tool with its inputs from the Adapter, and making a call of it."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from firmloop.cases.state.requests import Snapshot
from firmloop.loop.calls import Call, Reply
from firmloop.loop.run import Run, ToolCall
from firmloop.policy.context import adapter_errors
from firmloop.tools.adapter import Bound
from firmloop.tools.refusals import with_refusals


def bind(run: Run, tool: str, given: Collection[str], supplied: Mapping[str, Any]) -> Bound:
    with adapter_errors(f"The Adapter's bind of {tool}"):
        function = run.adapter.bind(run, tool, given, supplied)
    run.last_call = ToolCall(tool, run.case.basis(given), getattr(function, "keywords", {}), run.case.seq)
    return function


def bind_effect(run: Run, snapshot: Snapshot, *, reconcile: bool = False) -> Callable[..., Any]:
    note_effect(run, snapshot)
    with adapter_errors(f"The Adapter's bind_effect of {snapshot.tool}"):
        function = run.adapter.bind_effect(run, snapshot, reconcile=reconcile)
    effect = run.plan.steps[snapshot.tool].effect
    # A `reconcile` that is refused has found nothing out.
    return function if reconcile or effect is None else with_refusals(function, effect.refusals)


def note_effect(run: Run, snapshot: Snapshot) -> None:
    inputs = {name: number for name, (number, _) in snapshot.results.items()}
    arguments = {name: StoredValue(run.read(ref)) for name, ref in snapshot.arguments.items()}
    run.last_call = ToolCall(snapshot.tool, inputs, arguments, run.case.seq)


class StoredValue(bytes):
    """An argument as JSON, which is not parsed unless someone looks at it."""


def make_call(
    run: Run,
    tool: str,
    function: Bound,
    on_late_reply: Callable[[Reply], None],
    on_not_made: Callable[[], None] | None = None,
    *,
    is_effect: bool = False,
) -> Call:
    # A worker must get its thread back at the time limit. So must a caller whose tool declares one.
    step = run.plan.steps.get(tool)
    in_place = not (run.picked_up or run.late or (step and step.timeout))
    observed = run.services.observer.tool(run, tool, function)
    return Call(run.case_id, tool, observed, run.time_limit(tool), in_place, is_effect, on_late_reply, on_not_made)
