"""A case's budget on its page: how much of each limit is used, and the form that raises them."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from firmloop.cases.budgets import Budget, SharedBudget
from firmloop.cases.errors import DomainError, InvalidAnswer, Problem
from firmloop.cases.time import moment
from firmloop.policy.budgets import counter_name, raised_in, shared_limits
from firmloop.server.inbox.context import CaseView
from firmloop.server.inbox.forms import Form

_HOUR = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Limit:
    measure: str
    used: Decimal
    most: Decimal
    shared: str | None = None
    """The name of the budget, if other cases draw from it too."""
    resets_at: datetime | None = None

    @property
    def key(self) -> str:
        return f"{self.shared}/{self.measure}" if self.shared else self.measure

    @property
    def label(self) -> str:
        words = self.measure.replace("_", " ")
        return f"Shared {words} of {self.shared}" if self.shared else words.capitalize()


def limits_of(view: CaseView) -> list[Limit]:
    if view.plan is None:
        return []
    budget, workflow, ledger = view.plan.budget, view.state.workflow, view.context.runtime.ledger

    def most(key: str, declared: object) -> Decimal:
        return max(Decimal(str(declared)), workflow.raised.get(key, Decimal(0)))

    found = [
        Limit(measure, workflow.used.get(measure, Decimal(0)), most(measure, declared))
        for measure in ("steps", "model_calls", "tokens", "spend")
        if (declared := getattr(budget, measure)) is not None
    ]
    now = ledger.now()
    for shared in shared_limits(budget):
        resets_at = moment(now - now % shared.per + shared.per) if shared.per else None
        used = ledger.drawn(counter_name(shared, now), workflow.tenant)
        found.append(Limit(shared.what, used, raised_in(view.state, shared).limit, shared.name, resets_at))
    return found


class LimitsForm(Form):
    """A field for each limit that the domain sets."""

    def __init__(self, view: CaseView, limits: list[Limit]) -> None:
        self._present = {limit.key: limit.most for limit in limits}
        fields: dict[str, Any] = {
            limit.key: {
                "title": limit.label,
                "type": "number" if limit.measure == "spend" else "integer",
                "description": f"{limit.used:,f} used; the limit is {limit.most:,f}.",
            }
            for limit in limits
        }
        if (deadline_at := view.state.workflow.deadline_at) is not None:
            hours = self._present["deadline"] = Decimal(str((moment(deadline_at) - view.case.started_at) / _HOUR))
            fields["deadline"] = {"type": "number", "description": f"In hours from the start; it is {float(hours):g}."}
        super().__init__({"properties": fields} if fields else {}, None, view.context.posted, "New limits")

    def budget(self) -> Budget | None:
        """Read the limits that were filled in. Raises `InvalidAnswer` for one that is below the present limit."""
        if not self._present or not (limits := self.read()):
            return None
        # A limit that stays as it is may be a second click, so the page after the retry speaks of that.
        too_low = [key for key, limit in limits.items() if Decimal(str(limit)) < self._present[key]]
        self.mark([Problem("A limit can be raised, never lowered.", key) for key in too_low])
        self.read()
        shared: dict[str, dict[str, Any]] = {}
        for name, _, measure in [key.rpartition("/") for key in limits if "/" in key]:
            shared.setdefault(name, {})[measure] = limits.pop(f"{name}/{measure}")
        try:
            if "deadline" in limits:
                limits["deadline"] = float(limits["deadline"]) * _HOUR
            return Budget(**limits, shared=[SharedBudget(name, **amounts) for name, amounts in shared.items()])
        except (DomainError, OverflowError):
            raise InvalidAnswer("One of these limits is too large.") from None
