"""The simulation of a support desk: a customer gives a name, asks for refunds, confirms in words, and may leave."""

from datetime import timedelta

from firmloop import Approval, Domain, Retry
from tests.simulation import checker
from tests.simulation.domains import Refund
from tests.simulation.simulation import Simulation
from tests.simulation.terms import EXPIRES, HUMAN, REQUESTER, Terms


def _desk(shape, world, worker):
    desk, terms = Domain("desk", goal="transfer"), shape.pay
    retry = Retry(backoff=timedelta(seconds=terms.backoff))

    def asked(conversation, requester):
        return next((each.text for each in reversed(conversation) if each.by == requester), "")

    def send(tool, case_id, key, terms, **arguments):
        call = worker.enter(tool, case_id)
        receipt = world.send(call, arguments, key, terms)
        worker.leave(call)
        return receipt

    def statement(case_id, key):
        worker.enter("statement", case_id)
        return world.statement(key)

    @desk.effect(
        "transfer",
        approval=Approval.automatic("asked for"),
        when=lambda conversation, requester: asked(conversation, requester) == HUMAN,
        hands_over=True,
        idempotent=True,
        retry=retry,
    )
    def hand_over(case_id, key) -> str:
        return send("hand_over", case_id, key, Terms(idempotent=True))

    @desk.generate("name", on_request=True)
    def read_name(conversation, requester) -> str | None:
        return asked(conversation, requester).partition("I am ")[2] or None

    @desk.lookup("customer", once=True, retry=retry)
    def find_customer(case_id, name: str) -> str:
        return f"{name} of {world.read(worker.enter('find_customer', case_id), 'order')['account']}"

    @desk.lookup("greeting", retry=retry)
    def read_greeting(case_id, conversation) -> int:
        return world.read(worker.enter("read_greeting", case_id), "order")["paid"]

    @desk.generate("refund", on_request=True, retry=retry)
    def draft(case_id, customer: str, conversation, requester, new_outcomes) -> Refund | None:
        is_due = "refund" in asked(conversation, requester) and all(
            each.fate != "done" or each.result != "refund" for each in new_outcomes
        )
        return world.judge(worker.enter("draft", case_id)) if is_due else None

    @desk.effect(
        "receipt",
        per="refund",
        approval=Approval(expires=timedelta(seconds=EXPIRES)),
        idempotent=terms.idempotent,
        reconcile=statement if terms.reconciles else None,
        retry=retry,
    )
    def pay(case_id, customer: str, refund: Refund, key) -> str:
        return send("pay", case_id, key, terms, customer=customer, refund=refund.model_dump())

    @desk.say(retry=retry)
    def reply(case_id, new_outcomes, greeting: int | None = None) -> str:
        world.judge(worker.enter("reply", case_id), lineage="reply")
        return f"Outcomes: {[each.reason for each in new_outcomes]}"

    return desk


class Conversations(Simulation):
    checks = checker.FOR_CONVERSATIONS

    def build(self, worker):
        return _desk(self.shape, self.world, worker)

    def help(self, case, view):
        """The customer asks for a person first, so that an outcome which is still open is met by a hand-over."""
        is_handed_over = "transfer" in view.results
        if view.status == "waiting" and not is_handed_over and not (view.pending and view.pending.tool == "hand_over"):
            self.say(case, HUMAN, given="in calm")
        elif view.status == "waiting" and not view.pending:
            self.say(case, "hello")
        else:
            super().help(case, view)

    def say(self, case=0, text="refund, I am ann", by=REQUESTER, **how):
        self.act(case, by, {"action": "send", "text": text}, mark=text, **how)

    def answer_in_words(self, case=0, text="yes", by=REQUESTER, old=None, **how):
        """Send a text in answer to the latest Request or, with `old`, to any that was ever shown."""
        if known := [each for each in self.people.requests if each["case_id"] == self.case_id(case)]:
            request = known[-1 if old is None else old % len(known)]
            act = {"action": "send", "text": text, "answers": request["id"]}
            self.act(case, by, act, given={"text": text, "answers": request}, **how)

    def hurry(self, case=0, mishap=None, bank=(), then=None):
        """Ask for a refund, say yes and meet a mishap. `then` is what the customer says next."""
        self.say(case)
        self.upset(("bank", bank))
        self.answer_in_words(case, mishap=mishap)
        if then:
            self.say(case, then)
