"""An Adapter with no `Domain`: it pays an invoice in two instalments, a month apart, and finance approves each."""

from collections.abc import Callable, Collection, Mapping
from datetime import timedelta
from functools import partial
from typing import Any, Protocol

from firmloop import Approval
from firmloop.adapters import (
    Adapter,
    Bound,
    CaseContext,
    Complete,
    Effect,
    Next,
    Plan,
    Reads,
    RequestApproval,
    Snapshot,
    Step,
    Wait,
    approved_arguments,
    encode_arguments,
    idempotency_key,
    result_value,
    result_version,
)

INSTALMENTS = 2
MONTH = timedelta(days=30) // timedelta(microseconds=1)


class Bank(Protocol):
    def account_of(self, vendor: str) -> str: ...

    def pay(self, account: str, cents: int, key: str) -> str:
        """Pay, and return a receipt. A key that was seen before pays nothing more."""


class Instalments(Adapter):
    """A task is `{"vendor": ..., "cents": ...}`."""

    def __init__(self, bank: Bank) -> None:
        self._bank = bank
        payment = Effect(
            arguments=lambda context, *_: encode_arguments(**_next_payment(context)),
            approval=lambda *_: Approval(role="finance"),
            idempotent=timedelta(days=1),
        )
        steps = [
            Step("find_account", "lookup", "account", Reads(needs=("task",))),
            Step("pay", "effect", "receipt", Reads(needs=("task", "account")), effect=payment),
        ]
        self._plan = Plan.of_steps("instalments", steps)

    @property
    def plan(self) -> Plan:
        return self._plan

    def decide(self, context: CaseContext) -> Next:
        paid = result_version(context, "receipt")
        if paid == INSTALMENTS:
            return Complete()
        due = context.case.workflow.started_at + paid * MONTH
        if context.now < due:
            return Wait("The next instalment is not due yet.", until=due)
        return RequestApproval("pay")  # The Loop first runs any lookup that it needs.

    def bind(self, context: CaseContext, tool: str, given: Collection[str], supplied: Mapping[str, Any]) -> Bound:
        return partial(self._bank.account_of, vendor=result_value(context, "task")["vendor"])

    def bind_effect(self, context: CaseContext, snapshot: Snapshot, *, reconcile: bool = False) -> Callable[..., Any]:
        return partial(self._bank.pay, **approved_arguments(context, snapshot), key=idempotency_key(context, snapshot))


def _next_payment(context: CaseContext) -> dict[str, Any]:
    share, odd_cents = divmod(result_value(context, "task")["cents"], INSTALMENTS)
    is_first = result_version(context, "receipt") == 0
    return {"account": result_value(context, "account"), "cents": share + (odd_cents if is_first else 0)}
