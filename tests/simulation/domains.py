"""A domain of any shape, over the simulated world."""

from datetime import timedelta

from pydantic import BaseModel

from firmloop import Approval, Budget, Domain, Escalation, Interaction, Invalid, Problem, Retry, SharedBudget
from tests.simulation.terms import CAP, ESCALATES, EXPIRES, NEWER, OLDER, SMALL


class Order(BaseModel):
    paid: int
    account: str


class Refund(BaseModel):
    cents: int
    note: str


def build(shape, world, worker):
    """The version of the domain that this worker runs."""
    version = worker.code if shape.release and shape.release.bumps_version else OLDER
    shared = [SharedBudget("till", spend=shape.shared_spend)] if shape.shared_spend else []
    deadline = timedelta(days=3) if shape.deadline else None
    budget = Budget(spend=shape.spend, model_calls=shape.model_calls, deadline=deadline, shared=shared)
    domain = Domain("simulated", goal="notice" if shape.notify else "receipt", budget=budget, version=version)
    _readings(domain, shape, world, worker)
    _judgements(domain, shape, world, worker)
    _effects(domain, shape, world, worker)
    return domain


def _readings(domain, shape, world, worker):
    # So that the two versions differ, whatever else the release changes.
    @domain.lookup("order", retry=Retry(attempts=4 if worker.code == NEWER else 3))
    def fetch_order(case_id) -> Order:
        return world.read(worker.enter("fetch_order", case_id), "order")

    @domain.validate("refund")
    def within_paid(refund: Refund, order: Order):
        return [Problem("more than was paid", fix=shape.fix)] if refund.cents > order.paid else []

    if shape.is_capped(worker.code):

        @domain.validate("refund")
        def within_cap(refund: Refund):
            return [Problem("over the cap", fix=shape.fix)] if refund.cents > CAP else []

    if shape.screens:

        @domain.lookup("screening")
        async def screen(refund: Refund, case_id) -> bool:
            if world.read(worker.enter("screen", case_id, may_hang=False), "flagged"):
                raise Invalid(Problem("the customer is flagged"))
            return True

        @domain.validate("refund")
        def screened(screening: bool):
            return []

    if shape.question:

        @domain.ask("method")
        def ask_method(order: Order):
            required = shape.question == "required"
            return Interaction(
                "CHOICE",
                "How?",
                options=["card", "voucher"],
                required=required,
                default=None if required else "card",
                expires=timedelta(seconds=EXPIRES),
            )


def _judgements(domain, shape, world, worker):
    cents = CAP if shape.is_capped(worker.code) else 100

    def draft(case_id, revision, order: Order, method: str = "") -> Refund:
        return world.judge(worker.enter("draft", case_id), revision and revision.reason, cents=cents)

    def draft_as_told(case_id, revision, order: Order, method: str) -> Refund:
        return draft(case_id, revision, order)

    reconsider = timedelta(days=1, hours=6) if shape.reconsiders else None
    for name in ("draft", "draft_too")[: 1 + shape.two_drafters]:
        options = {"name": name, "editors": "support", "repeat": shape.converses, "reconsider": reconsider}
        domain.generate("refund", **options)(draft_as_told if shape.question else draft)

    @domain.repair("refund", attempts=shape.repairs)
    def mend(case_id, refund: Refund, problems) -> Refund:
        return world.judge(worker.enter("mend", case_id), lineage=refund.note, cents=cents)

    if shape.reviews:

        @domain.validate("refund")
        def review(case_id, refund: Refund, model=None):
            world.judge(worker.enter("review", case_id), refund.note, lineage="review")
            return []

    if shape.converses:

        @domain.say()
        def reply(conversation, outcomes) -> str:
            return f"{len(conversation)} messages, {len(outcomes)} outcomes"


def _effects(domain, shape, world, worker):
    def send(tool, case_id, key, **arguments):
        call = worker.enter(tool, case_id, may_hang=tool != "notify")
        plain = {name: each.model_dump() if isinstance(each, BaseModel) else each for name, each in arguments.items()}
        receipt = world.send(call, {"case_id": case_id, **plain}, key, shape.terms(tool, worker.code))
        worker.leave(call)
        return receipt

    def statement(case_id, key):
        worker.enter("statement", case_id)
        return world.statement(key)

    def options(tool):
        terms = shape.terms(tool, worker.code)
        return {
            "approval": _approval(terms),
            "idempotent": terms.idempotent,
            "reconcile": statement if terms.reconciles else None,
            "retry": Retry(backoff=timedelta(seconds=terms.backoff)),
        }

    per = "refund" if shape.converses else None

    @domain.effect("receipt", per=per, cost=lambda refund: refund.cents, **options("pay"))
    def pay(case_id, refund: Refund, order: Order, key) -> str:
        return send("pay", case_id, key, refund=refund, order=order)

    async def notify(case_id, refund: Refund, order: Order, key) -> str:
        return send("notify", case_id, key, refund=refund, order=order)

    def undo(case_id, refund: Refund, receipt: str | None, key) -> str:
        return send("undo", case_id, key, refund=refund, receipt=receipt)

    def paid(receipt: str | None):
        return True

    if shape.notify:
        when = paid if shape.notify_needs_receipt else None
        domain.effect("notice", when=when, **options("notify"))(notify)
    if shape.undo:
        domain.effect("reversal", compensates="receipt", **options("undo"))(undo)


def _approval(terms):
    escalate = [Escalation(timedelta(seconds=ESCALATES), "director")] if terms.escalates else []
    by_people = Approval(
        None if terms.rule == "requester" else "finance",
        quorum=terms.quorum,
        expires=timedelta(seconds=EXPIRES),
        escalate=escalate,
    )
    if terms.rule == "threshold":
        return lambda refund: Approval.automatic("small") if refund.cents <= SMALL else by_people
    return Approval.automatic("harmless") if terms.rule == "automatic" else by_people
