"""Finding a case's drafts with what people made of each, and having another model write one again."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from firmloop.cases.errors import FirmloopError
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.calls import ToolFailed
from firmloop.cases.events.lifecycle import MessageReceived
from firmloop.cases.events.requests import AutoApproved, Requested
from firmloop.cases.events.results import Closed, Edited, Generated
from firmloop.cases.hashing import Ref
from firmloop.cases.values import as_json, decode
from firmloop.loop import reads
from firmloop.loop.calls import DEFAULT_TIMEOUT, Call, Calls, Reply
from firmloop.nodes.generate import supplied_to
from firmloop.operations.replay_context import ReplayContext
from firmloop.operations.statistics.fields import fields_of, is_ignored
from firmloop.policy.context import adapter_errors, read_json
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Plan, Step
from firmloop.tools.errors import error_text

_ENDS_VALIDATION = (Generated, Edited, Closed, Requested, AutoApproved, MessageReceived)


@dataclass(slots=True)
class Draft:
    """A generator's first version of a Result. Repairs, edits and revisions on request lead on from it."""

    case_id: str
    event: Generated
    step: Step
    """The generator, in the changed domain."""
    given: tuple[str, ...] | None
    """The Results to pass to it. None if it now needs one that the case did not have."""
    calls: int
    """How many calls to the model it took then."""
    fields: list[str]
    """The names of its fields."""
    approved: Ref | None = None
    """The value that people finally approved."""
    rejected: bool = False


def generators(plan: Plan) -> list[Step]:
    return [step for step in plan.of("generate") if "model" in step.reads.supplied]


class DraftTracker:
    """Takes a case's events in order, each just before it is folded into `context`."""

    def __init__(self, context: ReplayContext) -> None:
        self._context, self._drafts, self._latest = context, list[Draft](), dict[str, Draft]()

    def see(self, event: CaseEvent) -> None:
        self._note_approval()
        if isinstance(event, Generated) and event.origin != "repair":
            earlier = self._context.case.version(event.result)
            if earlier is None or earlier.revision is None:
                self._begin(event)
        elif isinstance(event, Closed) and event.fate == "rejected" and event.result in self._latest:
            self._latest[event.result].rejected = True

    def finish(self) -> list[Draft]:
        self._note_approval()
        return self._drafts

    def _begin(self, event: Generated) -> None:
        context, plan = self._context, self._context.plan
        self._latest.pop(event.result, None)
        is_renamed, freshness = event.tool not in plan.steps, Freshness(plan, context)
        steps = [each for each in generators(plan) if each.result == event.result]
        if step := next((each for each in steps if is_renamed or each.name == event.tool), None):
            given = freshness.inputs(step.reads, lambda name: name in event.inputs or freshness.is_current(name))
            calls = len(read_json(context, event.prompts) or [None])
            fields = [*_fields(context, event.result, event.value, ())]
            self._latest[event.result] = Draft(context.case.id, event, step, given, calls, fields)
            self._drafts.append(self._latest[event.result])

    def _note_approval(self) -> None:
        consent = self._context.case.workflow.consent
        for name, (version, value) in consent.snapshot.results.items() if consent and consent.request else ():
            if name in self._latest and version >= self._latest[name].event.version:
                self._latest[name].approved = value


@dataclass(slots=True)
class Marks:
    """How one model's version of a draft compares."""

    model: str | None
    tokens: int
    error: str | None = None
    """Why it gave no draft."""
    problems: list[str] = field(default_factory=list)
    fields: dict[str, bool] = field(default_factory=dict)
    """Whether each field equals that of the approved value or, if there is none, of the rejected draft."""

    @property
    def is_valid(self) -> bool:
        return self.error is None and not self.problems

    @property
    def agreement(self) -> float:
        return sum(self.fields.values()) / len(self.fields) if self.fields else float(self.is_equal)

    @property
    def is_equal(self) -> bool:
        return self.error is None and all(self.fields.values())


@dataclass(frozen=True, slots=True)
class Comparison:
    draft: Draft
    recorded: Marks
    candidate: Marks
    partly_validated: bool


def write_again(
    context: ReplayContext, events: list[CaseEvent], draft: Draft, model: Any, ignore: Collection[str]
) -> Calls[Comparison]:
    """Call the generator on its recorded inputs, and mark its answer beside the recorded one."""
    step, recorded = draft.step, draft.event
    for event in events[: recorded.seq - 1]:
        context.add_stored(event)
    reply = yield from _generate(context, draft, model)
    # The lookups that validators read may have run only after the draft.
    context.add_stored(recorded)
    for event in events[recorded.seq :]:
        if isinstance(event, _ENDS_VALIDATION):
            break
        context.add_stored(event)
    old, new = Marks(recorded.model, recorded.tokens), Marks(reply.usage.model, reply.usage.tokens)
    value, new.error = _stored(context, step, reply)
    validators = _validators(context, step.result, is_same=value in (None, recorded.value))
    wanted = _fields(context, step.result, draft.approved or recorded.value, ignore)
    for marks, ref in ((old, recorded.value), (new, value)):
        found = _fields(context, step.result, ref, ignore) if ref else {}
        marks.fields = {name: wanted.get(name) == found.get(name) for name in sorted(wanted | found)}
        if ref:
            marks.problems = yield from _validate(context, validators, ref)
    return Comparison(draft, old, new, len(validators) < len(context.plan.of("validate", step.result)))


def _generate(context: ReplayContext, draft: Draft, model: Any) -> Calls[Reply]:
    step, context.now = draft.step, context.case.workflow.active_at
    with adapter_errors(f"The Adapter's bind of {step.name}"):
        supplied = {**supplied_to(context, step), "model": model}
        function = context.adapter.bind(context, step.name, draft.given or (), supplied)
    return (yield Call("", step.name, function, step.timeout or DEFAULT_TIMEOUT))


def _stored(context: ReplayContext, step: Step, reply: Reply) -> tuple[Ref | None, str | None]:
    """Return the reference of a generator's answer, or why there is none."""
    if reply.error is not None or reply.value is None:
        return None, reply.error_text if reply.error else "it returned nothing"
    try:
        return context.put_payload(context.adapter.encode(step.name, reply.value, context.limits)), None
    except Exception as error:  # A schema's own validators may raise anything.
        return None, error_text(error)


def _validators(context: ReplayContext, result: str, *, is_same: bool) -> list[Step]:
    """List the validators that need no model, and no lookup of a draft that was never looked up."""

    def is_known(name: str) -> bool:
        rests_on_draft = name != result and result in context.plan.upstream[name]
        return context.case.version(name) is not None and (is_same or not rests_on_draft)

    steps = context.plan.of("validate", result)
    return [step for step in steps if not step.asks_model and all(map(is_known, step.reads.needs))]


def _validate(context: ReplayContext, validators: list[Step], value: Ref) -> Calls[list[str]]:
    problems = []
    for step in validators:
        version = context.case.domain.results[step.result]
        is_recorded, recorded, version.value = version.value == value, version.value, value
        optional = [
            name for name in step.reads.optional if is_recorded or step.result not in context.plan.upstream[name]
        ]
        given = context.case.basis([*step.reads.needs, *optional])
        try:
            verdict = reads.verdict(context, step, given, (yield from reads.call(context, step, tuple(given))))
        except FirmloopError as error:
            problems.append(f"{step.name} fails: {error}")
            continue
        finally:
            version.value = recorded
        if isinstance(verdict, ToolFailed):
            problems.append(f"{step.name} fails: {read_json(context, verdict.error)}")
        else:
            found = read_json(context, verdict.problems) or ()
            problems += [f"{step.name}: {each['message']}" for each in found if each["fix"] != "warn"]
    return problems


def _fields(context: ReplayContext, result: str, ref: Ref, ignore: Collection[str]) -> dict[str, list[Any]]:
    body, schema = context.read(ref), context.plan.schemas[result]
    try:  # As its type, so that the amounts 5 and 5.00 are equal.
        value = schema.dump_python(decode(result, body, schema), warnings=False)
    except FirmloopError:
        value = as_json(body)
    return {name: held for name, held in fields_of(result, value).items() if not is_ignored(name, ignore)}
