"""The simulation of a purchase: several roles, a signal, a due date, a confirmation, an exclusive key and children.

Its cases may be of several tenants, and its payments may be suspended.
"""

from datetime import timedelta
from functools import partial

from firmloop import Approval, Budget, Child, Domain, Pending, Retry
from tests.simulation import checker, ways_in
from tests.simulation.domains import Order
from tests.simulation.people import actor
from tests.simulation.simulation import Simulation
from tests.simulation.terms import DUE, EXPIRES, PARTS, PRICE
from tests.simulation.world import START

SCOPES = {"all": {}, "tool": {"tool": "pay"}, "domain": {"domain": "purchases"}, "every tenant": {}}
"""What a suspension names. Each covers the payment."""
_INCOMPLETE = 2
"""The number of the delivery that does not allow the payment."""


def _purchases(shape, world, worker):
    terms, process, expires = shape.pay, shape.process, timedelta(seconds=EXPIRES)
    purchases = Domain("purchases", goal="receipt")
    purchases.signal("goods", dict, role="warehouse", expires=expires)

    @purchases.lookup("order")
    def fetch_order(case_id) -> Order:
        return world.read(worker.enter("fetch_order", case_id), "order")

    def statement(case_id, key):
        worker.enter("statement", case_id)
        return world.statement(key)

    @purchases.effect(
        "receipt",
        approval=Approval.all(*map(Approval, terms.roles), ordered=terms.ordered, expires=expires),
        waits_for="goods" if process.signal else None,
        when=(lambda goods: goods["is_complete"]) if process.signal else None,
        not_before=START + timedelta(seconds=DUE) if process.due_date else None,
        exclusive="vendor" if process.exclusive else None,
        confirmed_by="bank",
        cost=PRICE,
        idempotent=terms.idempotent,
        reconcile=statement if terms.reconciles else None,
        retry=Retry(backoff=timedelta(0)),
    )
    def pay(case_id, order: Order, key) -> str | Pending:
        call = worker.enter("pay", case_id)
        answer = world.send(call, {"case_id": case_id, "order": order.model_dump()}, key, terms)
        worker.leave(call)
        return answer

    return purchases


def _batches(shape, purchases):
    batches = Domain("batches", goal="summary", budget=Budget(spend=shape.spend))

    @batches.children("parts", of=purchases, concurrency=shape.process.concurrency)
    def split(task) -> dict[str, dict]:
        return dict.fromkeys(PARTS, task)

    @batches.generate("summary")
    def summarise(parts: dict[str, Child]) -> dict[str, bool]:
        return {child.case_id: "receipt" in child.results for child in parts.values()}

    return batches


class Purchases(Simulation):
    checks = checker.FOR_PURCHASES

    @property
    def domain(self):
        return "batches" if self.shape.process.concurrency else "purchases"

    def build(self, worker):
        purchases = _purchases(self.shape, self.world, worker)
        return _batches(self.shape, purchases) if self.shape.process.concurrency else purchases

    def help(self, case, view):
        awaits = [each.kind for each in view.waiting_for]
        orders = [each for each in self.world.landed if each.sent.case == view.id]
        for order in orders:
            self.world.settle(order)
        if "suspension" in awaits:
            for each in self.people.reader.suspensions():
                self._switch(
                    "unsuspend", "fay", each.tenant, {"domain": each.domain, "tool": each.tool}, {}, wait=False
                )
        elif "confirmation" in awaits:
            self.confirm(self.world.landed.index(orders[-1]))
            self.tick(after=EXPIRES if self.people.get(view.id).waiting_for else 0)
        elif "signal" in awaits:
            self._deliver_anew(case)
        elif view.pending:
            super().help(case, view)
        elif not awaits:
            self._reopen(case, view)

    def _reopen(self, case, view):
        if view.parent and "spend" in view.reason:
            self.retry(self.cases.index(view.parent), by="fay", raises=True)
        if self.shape.process.signal and view.domain == "purchases":
            self._deliver_anew(case)
        self.retry(case, by="fay", raises=True)
        if self.people.get(view.id).status == view.status:  # Its parent has its Result already.
            self.cancel(case)

    def _deliver_anew(self, case):
        self.deliver(case, number=_INCOMPLETE + next(self.world.serial))

    def hurry(self, case=0, on_the_way=None, **stumble):
        """Give a case all that it waits for, and then stumble. Chance alone seldom gets one that far."""
        self.tick(after=DUE if self.shape.process.due_date and self.world.now < DUE else 0, mishap=on_the_way)
        if self.shape.process.signal:
            self.deliver(case, mishap=on_the_way)
        self.stumble(case, **stumble)

    # Other systems

    def deliver(self, case=0, number=0, by="dock", **how):
        """The same number again is the same delivery."""
        goods = {"is_complete": number != _INCOMPLETE, "number": number}
        self.act(
            case, by, {"action": "signal", "result": "goods", "value": goods, "key": f"d{number}"}, given=goods, **how
        )

    def confirm(self, order=-1, performed=True, by_key=False, by="bank", **how):
        """The bank settles an order, unless it has already, and reports how that ended."""
        landed = self.world.landed[order % len(self.world.landed)]
        case_id, performed = landed.sent.case, self.world.settle(landed, performed)
        quoted, person = landed.sent.key if by_key else landed.receipt, self.people.actor(by, case_id)
        given = {"performed": performed, "value": landed.receipt if performed else None}
        self.call(
            case_id, "confirm", by, lambda rt: rt.confirm(quoted, by=person, **given) and None, given=given, **how
        )

    # Operators

    def suspend(self, case=0, scope="all", by="olga", **how):
        self._switch("suspend", by, self._tenant(case, scope), SCOPES[scope], how, reason="an incident")

    def unsuspend(self, case=0, scope="all", by="olga", **how):
        self._switch("unsuspend", by, self._tenant(case, scope), SCOPES[scope], how, wait=False)

    def _tenant(self, case, scope):
        return None if scope == "every tenant" else self.people.tenants[self.case_id(case)]

    def _switch(self, method, by, tenant, names, how, **options):
        def work(rt):
            getattr(rt, method)(actor(by, tenant), **names, **options)

        given = {"tenant": tenant, "domain": None, "tool": None, **names}
        self.call(None, method, by, work, given=given, **how)

    # Other tenants

    def cross(self, case=0, tenant="zeta", by="oz", via="runtime", **how):
        """Someone of another tenant, who has learnt a case's ids and keys, tries each kind of call and list."""
        case_id, outsider = self.case_id(case), actor(by, tenant)
        if tenant == self.people.tenants[case_id] or _is_their_own_id(self.people.tenants, case_id, tenant):
            return
        acts = [{"action": "cancel"}, {"action": "signal", "result": "goods", "value": {"is_complete": True}}]
        shown = [each["id"] for each in self.people.requests if each["case_id"] == case_id]
        acts += [{"action": "approve", "request": request} for request in shown[-1:]]
        works = [partial(ways_in.act, case_id=case_id, actor=outsider, given=act, via=via) for act in acts]
        works += [lambda rt: rt.get(case_id, by=outsider) and None, lambda rt: rt.events(case_id, by=outsider) and None]
        keys = [each.sent.key for each in self.world.landed if each.sent.case == case_id]
        works += [lambda rt: rt.confirm(keys[-1], performed=True, by=outsider) and None] if keys else []
        for work in works:
            self.call(case_id, "cross", by, work, **how)
        reader = self.people.reader
        rows = [*reader.inbox(outsider), *reader.effects(by=outsider)]
        found = {each.id for each in reader.cases(by=outsider)} | {each.case_id for each in rows}
        self.world.note("listed", tenant=tenant, cases=found)

    def _look(self):
        for parent in self.started if self.shape.process.concurrency else ():
            for child in (f"{parent}/~parts.{key}" for key in PARTS):
                if child not in self.cases and self.people.get(child):
                    self.add_case(child, self.people.tenants[parent], parent)
                    self.cases.sort(key=self.started.__contains__)  # Small numbers come oftener: parents go last.
        super()._look()


def _is_their_own_id(tenants, case_id, tenant):
    """A case with no tenant is stored under its plain id, by which a tenant means a case of its own."""
    return any(other.endswith(f"~{case_id}") and owner == tenant for other, owner in tenants.items())
