"""The moments at which a worker can die with something at stake: either side of each commit and each call."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from firmloop.ledger.commits import Commit
from firmloop.loop.calls import Call, Reply
from firmloop.loop.services import Services


class Crash(BaseException):
    """Stands for the death of the process, so no `except Exception` may catch it."""


@dataclass(frozen=True, slots=True)
class Point:
    side: Literal["before", "after"]
    step: Commit | Call
    reply: Reply | None = None
    in_transaction: bool = False
    """The commit belongs to an effect's transaction, and a crash undoes it."""

    @property
    def is_commit(self) -> bool:
        return isinstance(self.step, Commit)

    def __str__(self) -> str:
        if isinstance(self.step, Call):
            return f"{self.side} calling {self.step.tool}"
        return f"{self.side} committing {', '.join(event.kind for event in self.step.events)}"


def watch(services: Services, reached: Callable[[Point], None]) -> None:
    """Tell `reached` of each point as this loop passes it. It may block, or raise `Crash`."""
    commit, call, acall = services.ledger.commit, services.caller.call, services.caller.acall

    def watched_commit(step: Commit, transaction: Any = None) -> None:
        reached(Point("before", step, in_transaction=transaction is not None))
        commit(step, transaction)
        reached(Point("after", step, in_transaction=transaction is not None))

    def answered(step: Call, reply: Reply) -> Reply:
        reached(Point("after", step, reply))
        return reply

    def watched_call(step: Call) -> Reply:
        reached(Point("before", step))
        return answered(step, call(step))

    async def watched_acall(step: Call) -> Reply:
        reached(Point("before", step))
        return answered(step, await acall(step))

    vars(services.ledger).update(commit=watched_commit)
    vars(services.caller).update(call=watched_call, acall=watched_acall)
