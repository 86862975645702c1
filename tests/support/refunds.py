"""A refund domain over a shop, a scripted drafter that counts its calls, and a bank that keeps its own log."""

from datetime import UTC, datetime, timedelta

from pydantic import BaseModel

from firmloop import Actor, Approval, Domain, Problem, Runtime

ANN = Actor("ann")
BO = Actor("bo", roles={"finance"})
CY = Actor("cy", roles={"finance"})
OPS = Actor("olga", roles={"operator"})


class Ticket(BaseModel):
    order_id: str = "7"
    message: str = "Arrived broken"


class Order(BaseModel):
    id: str
    paid_cents: int


class Refund(BaseModel):
    cents: int


class Clock:
    def __init__(self):
        self.now = datetime(2030, 1, 1, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **duration):
        self.now += timedelta(**duration)


class World:
    """`drafts` and `repairs` are given in turn, and the last repeats. `on_pay` may raise, or do things meanwhile."""

    def __init__(self, store):
        self.store, self.clock = store, Clock()
        self.paid_cents, self.drafts, self.repairs = 500, [10, 999], [20]
        self.drafted, self.repaired, self.payments, self.keys = 0, [], [], []
        self.on_pay = self.on_draft = self.on_lookup = lambda: None
        self._runtimes = []

    def domain(self, *, attempts=2, generate=None, domain=None, **effect):
        refunds = Domain("refunds", task=Ticket, goal="receipt", **(domain or {}))

        @refunds.lookup("order")
        def fetch_order(task: Ticket) -> Order:
            self.on_lookup()
            return Order(id=task.order_id, paid_cents=self.paid_cents)

        @refunds.generate("refund", **(generate or {}))
        def draft(task: Ticket, order: Order) -> Refund:
            self.drafted += 1
            cents = self.drafts[min(self.drafted, len(self.drafts)) - 1]
            self.on_draft()
            return Refund(cents=cents)

        @refunds.validate("refund")
        def check(refund: Refund, order: Order) -> list[Problem]:
            return [Problem("more than was paid", path="cents")] if refund.cents > order.paid_cents else []

        @refunds.repair("refund", attempts=attempts)
        def fix(refund: Refund, problems: list[Problem]) -> Refund:
            self.repaired.append([problem.message for problem in problems])
            return Refund(cents=self.repairs[min(len(self.repaired), len(self.repairs)) - 1])

        @refunds.effect("receipt", **{"approval": Approval(role="finance"), **effect})
        def pay(refund: Refund, order: Order, key: str) -> str:
            """Refund the customer."""
            self.keys.append(key)
            self.on_pay()
            self.payments.append(refund.cents)
            return f"receipt-{len(self.payments)}"

        return refunds

    def runtime(self, domain=None, **options):
        self._runtimes.append(Runtime(domain or self.domain(), **{"store": self.store, "clock": self.clock, **options}))
        return self._runtimes[-1]

    def close(self):
        for runtime in self._runtimes:
            runtime.close()


def kinds(runtime, case):
    return [event.kind for event in runtime.events(case.id)]
