"""The domains of the frozen stores. Their names, types and rules are part of what is frozen: add, but do not change."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

from pydantic import BaseModel

from firmloop import Actor, Approval, Domain, Escalation, Interaction, Message, NotPerformed, Problem, Retry, Runtime

ANN, OPS = Actor("ann"), Actor("olga", roles={"operator"})
BO, CY, BOSS = Actor("bo", roles={"finance"}), Actor("cy", roles={"finance"}), Actor("dee", roles={"director"})
AUDIT_KEYS = {"sqlite": "", "postgres": "a key for the frozen store only"}
QUESTIONS = {
    "TEXT": "by post",
    "CHOICE": "card",
    "CONFIRM": True,
    "SELECT_TARGET": "card",
    "REVIEW_DIFF": True,
    "FORM": {"iban": "NO93"},
}


class Claim(BaseModel):
    amount: Decimal = Decimal("12.50")
    quorum: int = 1
    asks: str | None = None
    note: str = "Blåbær 🫐 \0 'quoted'"


class Payment(BaseModel):
    amount: Decimal
    proof: bytes


class Desk:
    """`troubles` names, by case and tool, what that tool raises. `done` is the receivers' log."""

    def __init__(self):
        self.now, self.troubles, self.done, self.drafted = datetime(2030, 1, 1, tzinfo=UTC), {}, [], []

    def runtime(self, store):
        domains = self._payments("payments"), self._payments("resent", idempotent=True), self._routes(), self._chat()
        return Runtime(*domains, store=store, clock=lambda: self.now, chooser=lambda case, allowed: "teleport")

    def _do(self, case_id, tool, *what):
        if trouble := self.troubles.get((case_id, tool)):
            raise trouble
        if what:
            self.done.append((case_id, tool, *what))
        return tool

    def _payments(self, name, **terms):
        domain = Domain(name, task=Claim, goal="mailed")
        hourly = Retry(attempts=3, backoff=timedelta(hours=1))

        @domain.lookup("limit", retry=hourly)
        def read_limit(case_id: str) -> Decimal:
            self._do(case_id, "read_limit")
            return Decimal(100)

        @domain.ask("detail", when=lambda task: task.asks)
        def ask_detail(task: Claim) -> Interaction:
            options = ["card", "cash"] if task.asks in ("CHOICE", "SELECT_TARGET") else []
            return Interaction(task.asks, "How should it be paid?", options=options)

        @domain.generate("payment", when=lambda task, detail=None: not task.asks or detail is not None)
        def draft(case_id: str, task: Claim, limit: Decimal) -> Payment:
            self._do(case_id, "draft")
            self.drafted.append(case_id)
            return Payment(amount=task.amount, proof=b"\x00\xff")

        @domain.validate("payment")
        def check(payment: Payment, limit: Decimal) -> list[Problem]:
            return [Problem("over the limit", path="amount", fix="ask")] if payment.amount > limit else []

        def approval(task: Claim) -> Approval:
            return Approval("finance", quorum=task.quorum, escalate=[Escalation(timedelta(days=1), "director")])

        @domain.effect("paid", approval=approval, cost=lambda payment: payment.amount, retry=hourly, **terms)
        def pay(case_id: str, payment: Payment, key: str) -> str:
            return self._do(case_id, "pay", str(payment.amount), payment.proof, key)

        @domain.effect("mailed", approval=Approval.automatic("only a notice"))
        def mail(case_id: str, paid: str | None) -> str:
            return self._do(case_id, "mail")

        @domain.effect("recalled", approval=Approval("finance"), compensates="paid")
        def recall(case_id: str, payment: Payment) -> str:
            return self._do(case_id, "recall", str(payment.amount))

        return domain

    def _routes(self):
        domain = Domain("routes", task=Claim, goal="route")

        @domain.generate("route")
        def by_rail() -> str:
            return "rail"

        @domain.generate("route")
        def by_sea() -> str:
            return "sea"

        return domain

    def _chat(self):
        domain = Domain("chat", task=Claim, goal=lambda conversation: len(conversation) >= 4)

        @domain.say()
        def reply(conversation: list[Message]) -> str:
            return " / ".join(message.text for message in conversation if message.role == "user")

        return domain


REFUSED = NotPerformed("refused for good", retry=False)
