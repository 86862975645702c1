"""One case, taken through the real loop by a given series of choices."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from firmloop.cases.asking import InteractionType
from firmloop.cases.errors import InvalidAnswer
from firmloop.cases.people import Actor
from firmloop.cases.sessions import CaseState
from firmloop.cases.views import Case, Request
from firmloop.loop.run import Run
from firmloop.runtime.runtime import Runtime
from firmloop.testing.clock import Clock
from firmloop.testing.standins import MESSAGES, StandIns, Unexplored

REQUESTER = Actor("requester")
MOST_CHOICES = 60
_SKIP = "(skipped)"


class Circling(BaseException):
    """The walk has come to a state that it was in before."""


@dataclass(frozen=True, slots=True)
class Fork:
    """A choice that was made. Two with the same `state` have the same futures, as far as the walk can tell."""

    state: Any
    taken: int
    options: int
    text: str


class Walk:
    def __init__(self, runtime: Runtime, clock: Clock, stand_ins: StandIns, case_id: str, route: Sequence[int]) -> None:
        """`route` gives the first choices. After it, each choice is the first that has not been made in that state."""
        self._runtime, self._clock, self._stand_ins, self.case_id, self._route = (
            runtime,
            clock,
            stand_ins,
            case_id,
            route,
        )
        self.forks: list[Fork] = []
        self.refused = False
        """Whether a person said no, after which it is no fault that the case stops."""
        stand_ins.choose, stand_ins.read = self.choose, {}

    def choose(self, label: str, options: Sequence[Any]) -> Any:
        state, depth = (label, len(options), self._state()), len(self.forks)
        made = {fork.taken for fork in self.forks if fork.state == state}
        fresh = [at for at in range(len(options)) if at not in made]
        if depth >= MOST_CHOICES:
            raise Unexplored(f"Some paths were cut off after {MOST_CHOICES} choices.")
        if depth >= len(self._route) and not fresh:
            raise Circling
        taken = min(self._route[depth], len(options) - 1) if depth < len(self._route) else fresh[0]
        shown = options[taken] if isinstance(options[taken], str) else repr(options[taken])
        self.forks.append(Fork(state, taken, len(options), f"{label} {shown:.200}"))
        return options[taken]

    def _stored(self) -> CaseState:
        stored = self._runtime.ledger.load(self.case_id)
        return stored.case if stored else CaseState(self.case_id)

    def _state(self) -> Any:
        case = self._stored()
        results, work = case.domain.results, case.workflow
        # References are salted for each case, so states are compared by content.
        bodies = self._runtime.ledger.payloads((case.id, version.value) for version in results.values())
        versions = {
            name: (bodies[case.id, each.value], each.fate, each.repairs, bool(each.writer), bool(each.feedback))
            for name, each in results.items()
        }
        # A lookup's value is not committed at once, so those that are yet to be are counted too.
        read = sorted({(tool, repr(value)) for (tool, _), value in self._stand_ins.read.items()})
        asked = work.request and (work.request.subject, len(work.request.approvers))
        return repr(
            (
                sorted(versions.items()),
                read,
                sorted(work.performed),
                sorted(work.declined),
                asked,
                work.pick,
                bool(work.cancelled),
                bool(case.domain.spoken),
            )
        )

    def finish(self) -> Case:
        """Play everybody's part until the case stops."""
        runtime, plan = self._runtime, self._stand_ins.plan
        task = self.choose("the task is", self._stand_ins.samples("task"))
        case = runtime.start(task, REQUESTER, case_id=self.case_id)
        undoes = any(step.effect and step.effect.compensates for step in plan.steps.values())
        while True:
            work = self._stored().workflow
            cancellable = undoes and work.compensable and not work.cancelled
            if cancellable and self.choose("the requester", ["lets it be", "cancels"]) == "cancels":
                case = runtime.cancel(case.id, REQUESTER)
            elif case.pending:
                case = self._answer(case.pending)
            elif case.wake_at:
                case = self._wait(case.wake_at)
            elif case.status == "waiting":
                case = runtime.send(
                    case.id, self.choose("the requester says", self._stand_ins.samples(MESSAGES)), REQUESTER
                )
            else:
                return case

    def _wait(self, until: datetime) -> Case:
        self._clock.set(until)
        return self._runtime.loop.drive(Run(self._runtime._services, self.case_id)).view()

    def _answer(self, request: Request) -> Case:
        runtime, audience = self._runtime, request.audience
        users = [user for user in audience.users if user not in request.approvers]
        by = Actor(users[0] if users else f"person {len(self.forks)}", audience.roles)
        if request.kind == "resolution":
            raise Unexplored(f"{request.tool} raised, so its outcome is unknown.")
        if request.kind == "approval":
            answers = ["approved", "rejected", *(["sent back"] if request.editable else [])]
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
            values = self._stand_ins.samples(asked.subject)
        else:
            values = self._stand_ins.samples(self._stand_ins.plan.steps[asked.subject].result, asked.subject)
        values = [each for each in values if each is not None and not isinstance(each, Exception)]
        return values if request.required else [*values, _SKIP]


class Unanswerable(Exception):
    """A question offers an answer that its Result's type refuses."""
