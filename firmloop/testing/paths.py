"""One case, taken through the real loop by a given series of choices."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from firmloop.cases.commands import Act
from firmloop.cases.errors import InvalidAnswer
from firmloop.cases.people import Actor
from firmloop.cases.request_types import InteractionType
from firmloop.cases.sessions import CaseState
from firmloop.cases.values import as_json
from firmloop.cases.views import Case, Request, WaitingFor
from firmloop.loop.run import Run
from firmloop.policy import authority
from firmloop.runtime.runtime import Runtime
from firmloop.testing.clock import Clock
from firmloop.testing.stubs import MESSAGES, StubAdapter, Unexplored

REQUESTER = Actor("requester")
MAX_CHOICES = 60
_SKIP = "(skipped)"


class StateRepeated(BaseException):
    """The path has come to a state that it was in before."""


@dataclass(frozen=True, slots=True)
class Choice:
    """A choice that was made. Two with the same `state` have the same futures, as far as the path can tell."""

    state: Any
    taken: int
    options: int
    text: str


class PathRun:
    def __init__(self, runtime: Runtime, clock: Clock, stubs: StubAdapter, case_id: str, route: Sequence[int]) -> None:
        """`route` gives the first choices. After it, each choice is the first that has not been made in that state."""
        self._runtime, self._clock, self._stubs, self.case_id, self._route = (
            runtime,
            clock,
            stubs,
            case_id,
            route,
        )
        self.choices: list[Choice] = []
        self.refused = False
        """Whether a person said no, after which it is no fault that the case stops."""
        self.unanswered: tuple[str, ...] = ()
        """The choices up to the first message that got neither a reply nor a Request."""
        stubs.choose, stubs.read = self.choose, {}

    def choose(self, label: str, options: Sequence[Any]) -> Any:
        state, depth = (label, len(options), self._state()), len(self.choices)
        made = {choice.taken for choice in self.choices if choice.state == state}
        fresh = [at for at in range(len(options)) if at not in made]
        if depth >= MAX_CHOICES:
            raise Unexplored(f"Some paths were cut off after {MAX_CHOICES} choices.")
        if depth >= len(self._route) and not fresh:
            raise StateRepeated
        taken = min(self._route[depth], len(options) - 1) if depth < len(self._route) else fresh[0]
        shown = options[taken] if isinstance(options[taken], str) else repr(options[taken])
        self.choices.append(Choice(state, taken, len(options), f"{label} {shown:.200}"))
        return options[taken]

    def _stored(self) -> CaseState:
        stored = self._runtime.ledger.load(self.case_id)
        return stored.case if stored else CaseState(self.case_id)

    def _state(self) -> Any:
        case = self._stored()
        results, workflow = case.domain.results, case.workflow
        # References are salted for each case, so states are compared by content.
        bodies = self._runtime.ledger.payloads((case.id, version.value) for version in results.values())
        versions = {
            name: (bodies[case.id, each.value], each.fate, each.repairs, bool(each.writer), bool(each.feedback))
            for name, each in results.items()
        }
        # A lookup's value is not committed at once, so those that are yet to be are counted too.
        read = sorted({(tool, repr(value)) for (tool, _), value in self._stubs.read.items()})
        asked = workflow.request and (workflow.request.subject, len(workflow.request.approvers))
        return repr(
            (
                sorted(versions.items()),
                read,
                sorted(workflow.performed),
                sorted(workflow.declined),
                asked,
                workflow.pick,
                bool(workflow.cancelled),
                bool(case.domain.user_messages),
                case.domain.turn and (case.domain.turn.is_answered, case.domain.turn.skipped),
            )
        )

    def finish(self) -> Case:
        """Play everybody's part until the case stops."""
        runtime, plan = self._runtime, self._stubs.plan
        task = self.choose("the task is", self._stubs.samples("task"))
        case = runtime.start(task, REQUESTER, case_id=self.case_id)
        undoes = any(step.effect and step.effect.compensates for step in plan.steps.values())
        while True:
            workflow = self._stored().workflow
            cancellable = undoes and workflow.compensable and not workflow.cancelled
            if cancellable and self.choose("the requester", ["lets it be", "cancels"]) == "cancels":
                case = runtime.cancel(case.id, REQUESTER)
            elif case.pending:
                if workflow.request and authority.asks_only_others(self._stored(), workflow.request):
                    self._note_silence(case)
                case = self._answer(case.pending)
            elif awaited := next((each for each in case.waiting_for if each.roles), None):
                case = self._report(awaited)
            elif case.wake_at:
                case = self._wait(case.wake_at)
            elif case.status == "waiting":
                self._note_silence(case)
                case = runtime.send(
                    case.id, self.choose("the requester says", self._stubs.samples(MESSAGES)), REQUESTER
                )
            else:
                if case.status == "completed":
                    self._note_silence(case)
                return case

    def _note_silence(self, case: Case) -> None:
        """Keep the path so far, if the requester is not asked and has heard nothing, or only the fixed sentence."""
        plan, turn = self._stubs.plan, self._stored().domain.turn
        if turn is None or self.unanswered:
            return
        if plan.of("say"):
            is_silent = case.reply in (None, plan.fallback_reply)
        else:
            is_silent = case.status == "waiting" and not turn.is_answered
        if is_silent:
            self.unanswered = tuple(choice.text for choice in self.choices)

    def _report(self, awaited: WaitingFor) -> Case:
        """Send the signal or the confirmation that the case waits for."""
        runtime, by = self._runtime, Actor("sender", awaited.roles)
        if awaited.kind == "signal":
            value = self.choose(f"the signal {awaited.name} is", self._stubs.samples(awaited.name))
            return runtime.signal(self.case_id, awaited.name, value, by, key=len(self.choices))
        claim = self._stored().workflow.claim
        assert claim is not None
        value = self.choose(f"{awaited.name} is confirmed with", self._stubs.samples(claim.snapshot.result))
        (key,) = runtime.ledger.payloads([(self.case_id, claim.snapshot.key)]).values()
        return runtime.act(
            Act("confirm", value=value, performed=True, reference=as_json(key)), by, case_id=self.case_id
        )

    def _wait(self, until: datetime) -> Case:
        self._clock.set(until)
        return self._runtime.loop.drive(Run(self._runtime._services, self.case_id)).view()

    def _answer(self, request: Request) -> Case:
        runtime, audience = self._runtime, request.audience
        users = [user for user in audience.users if user not in request.approvers]
        if request.parts and (asked := self._stored().workflow.request):
            users = [user for user in users if authority.awaits(asked, Actor(user))]
        by = Actor(users[0] if users else f"person {len(self.choices)}", audience.roles)
        if request.kind == "resolution":
            raise Unexplored(f"{request.tool} raised, so its outcome is unknown.")
        if request.kind == "approval":
            answers = [
                "approved",
                "rejected",
                *(["sent back"] if set(request.editable) - set(self._stubs.children) else []),
            ]
            answer = self.choose(f"{request.tool} is", answers)
            if answer == "approved":
                return runtime.approve(request.id, by)
            self.refused |= answer == "rejected"
            return (runtime.reject if answer == "rejected" else runtime.request_changes)(
                request.id, by, reason="sample"
            )
        value = self.choose(f"{request.prompt!r:.80} is answered", self._answers(request))
        try:
            return runtime.answer(request.id, None if value is _SKIP else value, by)
        except InvalidAnswer as error:
            raise Unanswerable(f"An answer that is offered for {request.prompt!r:.80} is refused: {error}") from None

    def _answers(self, request: Request) -> list[Any]:
        asked = self._stored().workflow.request
        assert asked is not None
        if request.type in (InteractionType.CONFIRM, InteractionType.REVIEW_DIFF):
            values: list[Any] = [True, False]
        elif request.options:
            values = list(request.options)
        elif asked.purpose == "correct":
            values = self._stubs.samples(asked.subject)
        else:
            values = self._stubs.samples(self._stubs.plan.steps[asked.subject].result, asked.subject)
        values = [each for each in values if each is not None and not isinstance(each, Exception)]
        return values if request.required else [*values, _SKIP]


class Unanswerable(Exception):
    """A question offers an answer that its Result's type refuses."""
