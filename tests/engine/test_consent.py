"""A no ends a case and is never forgotten, and nobody approves alone what they themselves changed."""

from datetime import timedelta

import pytest
from pydantic import BaseModel

from firmloop import Actor, Approval, Budget, Conflict, Domain, Interaction, NotAuthorized, Problem
from firmloop.testing import ScriptedModel
from tests.engine.helpers import AUTOMATIC, after, cents, opened, sqlite_only, started
from tests.support.refunds import ANN, BO, OPS, Ticket

pytestmark = sqlite_only
FINANCE = Approval(role="finance")


def rejected(world, **declared):
    rt, case = started(world, **declared)
    return rt, rt.reject(case.pending.id, by=BO, reason="Fake vendor")


def test_a_rejected_case_has_ended_and_no_timer_or_message_moves_it(world):
    rt, case = rejected(
        world, generate={"reconsider": timedelta(days=1)}, domain={"budget": Budget(deadline=timedelta(days=2))}
    )
    assert (case.status, case.pending) == ("rejected", None) and "Fake vendor" in case.reason
    assert after(world, rt, case, days=400).head == case.head
    with pytest.raises(Conflict, match="was rejected"):
        rt.send(case.id, "Please?", by=ANN)
    with pytest.raises(NotAuthorized):
        rt.retry(case.id, by=ANN)
    assert [each.id for each in rt.cases(status="rejected")] == [case.id]
    assert rt.cases(overdue=True) == [] and rt.verify().ok and rt.replay().ok


def two_effects(world, **second):
    domain = Domain("shop", goal="shipped")

    @domain.effect("charged", approval=FINANCE)
    def charge() -> str:
        return "charge-1"

    @domain.effect("shipped", **{"approval": FINANCE, **second})
    def ship(charged: str) -> str:
        return "parcel-1"

    @domain.effect("refunded", approval=FINANCE, compensates="charged")
    def refund(charged: str) -> str:
        return f"undid {charged}"

    return opened(world, domain)


def test_the_earlier_effects_of_a_rejected_case_can_be_compensated(world):
    rt, case = two_effects(world)
    case = rt.reject(rt.approve(case.pending.id, by=BO).pending.id, by=BO)
    assert case.status == "rejected"
    case = rt.approve(rt.cancel(case.id, by=ANN).pending.id, by=BO)
    assert (case.status, case.results["refunded"].value) == ("cancelled", "undid charge-1")


def test_once_a_person_has_decided_anew_later_effects_follow_their_own_rule(world):
    rt, case = two_effects(world, approval=AUTOMATIC)
    case = rt.retry(rt.reject(case.pending.id, by=BO).id, by=OPS)
    assert rt.approve(case.pending.id, by=BO).status == "completed"


def test_an_expiry_after_a_rejection_blocks_the_case(world):
    domain = Domain("trip", goal="booked")
    domain.effect("booked", approval=FINANCE, name="fly")(lambda: "flight")
    domain.effect("booked", approval=FINANCE, name="ride")(lambda task: "train")
    rt, case = opened(world, domain)
    case = rt.reject(case.pending.id, by=BO)
    assert case.pending.tool == "ride"
    assert after(world, rt, case, days=8).status == "blocked"


@pytest.mark.parametrize("rule, decider", [(FINANCE, BO), (AUTOMATIC, OPS)])
@pytest.mark.parametrize("reopen", ["retry", "revise"])
def test_after_reopening_a_person_decides_and_sees_the_rejection(world, reopen, rule, decider):
    world.drafts = [10, 11]
    _, case = rejected(world)
    rt = world.runtime(world.domain(approval=rule))
    case = rt.retry(case.id, by=OPS) if reopen == "retry" else rt.revise(case.id, "refund", by=OPS, reason="Again")
    assert world.payments == []
    assert [each.message for each in case.pending.warnings] == [
        "This was reopened after bo rejected it on 2030-01-01: Fake vendor"
    ]
    assert rt.approve(case.pending.id, by=decider).status == "completed"


def test_the_requester_may_not_edit_a_draft_that_they_alone_approve(world):
    rt, case = started(world, approval=Approval())
    assert (case.pending.audience.users, case.pending.audience.excluded) == (["ann"], [])
    with pytest.raises(NotAuthorized, match="allow_self"):
        rt.edit(case.id, "refund", {"cents": 500}, by=ANN)
    rt.approve(case.pending.id, by=ANN)
    assert world.payments == [10]


@pytest.mark.parametrize(
    "declared", [{"approval": Approval(allow_self=True)}, {"approval": Approval(), "generate": {"editors": "staff"}}]
)
def test_an_editor_or_a_rule_that_allows_it_lets_the_requester_edit_and_approve(world, declared):
    rt, ann = world.runtime(world.domain(**declared)), Actor("ann", roles={"staff"})
    case = rt.edit(rt.start(Ticket(), by=ann).id, "refund", {"cents": 500}, by=ann)
    rt.approve(case.pending.id, by=ann)
    assert world.payments == [500]


def only_an_operator_approves(rt, case):
    assert "ann changed" in case.pending.warnings[0].message
    with pytest.raises(NotAuthorized):
        rt.approve(case.pending.id, by=ANN)
    assert rt.approve(case.pending.id, by=OPS).status == "completed"


@pytest.mark.parametrize("draft", [10, 999], ids=["after asking for changes", "of an invalid draft"])
def test_a_correction_is_no_way_round(world, draft):
    world.drafts = [draft]
    rt, case = started(world, approval=Approval(), attempts=0)
    if case.pending.kind == "approval":
        case = rt.request_changes(case.pending.id, by=ANN, reason="More")
    case = rt.answer(case.pending.id, {"cents": 500}, by=ANN)
    assert cents(case) == 500
    only_an_operator_approves(rt, case)


def test_an_edit_at_an_earlier_question_is_no_way_round(world):
    domain = Domain("offers", goal="paid")
    domain.generate("offer")(lambda: 10)
    domain.ask("agreed")(lambda offer: Interaction("CONFIRM", f"Is {offer} fine?"))
    domain.generate("payout")(lambda offer, agreed: offer)
    domain.effect("paid", approval=Approval())(lambda payout: payout)
    rt, case = opened(world, domain)
    case = rt.answer(rt.edit(case.id, "offer", 500, by=ANN).pending.id, True, by=ANN)
    only_an_operator_approves(rt, case)


def test_an_edit_that_turns_the_rule_into_a_self_approval_is_no_way_round(world):
    first = Approval(role="finance", allow_self=True)
    rt = world.runtime(world.domain(approval=lambda refund: first if refund.cents == 10 else Approval()))
    ann = Actor("ann", roles={"finance"})
    case = rt.edit(rt.start(Ticket(), by=ann).id, "refund", {"cents": 400}, by=ann)
    only_an_operator_approves(rt, case)


def test_the_requester_still_corrects_and_edits_their_own_answer(world):
    domain = Domain("gifts", goal="sent")
    domain.ask("dollars")(lambda: Interaction("FORM", "How much?"))
    domain.validate("dollars")(lambda dollars: [Problem("too much")] if dollars > 50 else [])
    domain.effect("sent", approval=Approval())(lambda dollars: dollars)
    rt, case = opened(world, domain)
    case = rt.answer(rt.answer(case.pending.id, 99, by=ANN).pending.id, 40, by=ANN)
    case = rt.edit(case.id, "dollars", 30, by=ANN)
    assert rt.approve(case.pending.id, by=ANN).results["sent"].value == 30


@pytest.mark.parametrize(
    ("take", "decider"),
    [
        (lambda task: task["dollars"], ANN),
        (lambda task: task["dollars"] + 1, OPS),
        (lambda task: min(task["dollars"], 100), OPS),
        (lambda task, model=None: 99, OPS),
        (lambda task: int(ScriptedModel("99").invoke(str(task)).text), OPS),
    ],
    ids=["a copy", "worked out", "capped", "by a model", "by a model of its own"],
)
def test_the_requester_corrects_a_copy_of_their_own_task_and_still_approves(world, take, decider):
    domain = Domain("gifts", goal="sent")
    domain.generate("dollars")(take)
    domain.validate("dollars")(lambda dollars: [Problem("too much")] if dollars > 50 else [])
    domain.effect("sent", approval=Approval())(lambda dollars: dollars)
    rt = world.runtime(domain)
    case = rt.start({"dollars": 99}, by=ANN)
    case = rt.answer(rt.answer(case.pending.id, 60, by=ANN).pending.id, 40, by=ANN)
    assert rt.approve(case.pending.id, by=decider).results["sent"].value == 40


def test_a_waiting_approval_holds_when_a_deploy_adds_allow_self(world):
    _, case = started(world, approval=Approval())
    rt = world.runtime(world.domain(approval=Approval(allow_self=True)))
    assert rt.approve(case.pending.id, by=ANN).status == "completed"


def test_a_person_is_the_same_under_an_alias(world):
    rt, case = started(world, approval=Approval(role="finance", quorum=2))
    with pytest.raises(NotAuthorized, match="asked for or edited"):
        rt.approve(case.pending.id, by=Actor("00u1", roles={"finance"}, aliases={"Ann"}))
    rt.approve(case.pending.id, by=BO)
    assert rt.approve(case.pending.id, by=Actor("00u2", roles={"finance"}, aliases={"bo"})).pending.approvers == ["bo"]


class Gift(BaseModel):
    dollars: int

    @property
    def capped(self):
        return min(self.dollars, 100)


async def copy_dollars(task: Gift) -> int:
    """Take the amount from the form."""
    return task.dollars


@pytest.mark.parametrize(("take", "decider"), [(copy_dollars, ANN), (lambda task: task.capped, OPS)])
def test_a_field_of_the_task_is_the_requesters_own_and_a_property_is_not(world, take, decider):
    domain = Domain("gifts", task=Gift, goal="sent")
    domain.generate("dollars")(take)
    domain.validate("dollars")(lambda dollars: [] if dollars else [Problem("too little")])
    domain.effect("sent", approval=Approval())(lambda dollars: dollars)
    rt = world.runtime(domain)
    case = rt.answer(rt.start({"dollars": 0}, by=ANN).pending.id, 500, by=ANN)
    assert rt.approve(case.pending.id, by=decider).results["sent"].value == 500
