"""Comments, reassigning a Request, and taking back a vote."""

import asyncio
from dataclasses import replace

import pytest

from firmloop import (
    Actor,
    Approval,
    Conflict,
    Domain,
    Interaction,
    InvalidAnswer,
    LimitExceeded,
    NotAuthorized,
    StaleRequest,
)
from firmloop.policy import collaboration
from tests.engine.helpers import DEE, EVE, in_turn, opened, recorded, sqlite_only, started
from tests.support.refunds import ANN, BO, CY, OPS, Ticket

TWO = Approval(role="finance", quorum=2)
DAN, LEO = Actor("dan"), Actor("leo", {"legal"})


def asked(rt, *actors):
    counts = [rt.count_inbox(actor) for actor in actors]
    assert counts == [len(rt.inbox(actor)) for actor in actors]
    return counts


def test_a_comment_changes_nothing_and_goes_with_erasure(world):
    rt, case = started(world, approval=TWO, domain={"readers": "auditor"})
    before = rt.approve(case.pending.id, by=BO)
    for _ in range(2):
        after = rt.comment(case.id, "Is <this> right?", by=CY, key="k")
    asyncio.run(rt.acomment(case.id, "It is.", ANN))
    assert replace(after, head="") == replace(before, head="") and world.drafted == 1
    assert [(each.actor, each.data["text"]) for each in recorded(rt, case, "commented")] == [
        ("cy", "Is <this> right?"),
        ("ann", "It is."),
    ]
    for by in (EVE, Actor("al", {"auditor"})):
        with pytest.raises(NotAuthorized):
            rt.comment(case.id, "Hello", by=by)
        with pytest.raises(NotAuthorized, match="may not edit"):
            rt.edit(case.id, "refund", {"cents": 1}, by=by)

    rt.approve(case.pending.id, by=CY)
    assert rt.comment(case.id, "Thanks", by=ANN).status == "completed" and rt.replay().ok
    rt.erase(case.id, by=OPS)
    assert {each.data["text"] for each in recorded(rt, case, "commented")} == {None} and rt.verify()


def test_a_comment_during_an_effect_does_not_disturb_it(world):
    rt, case = started(world)
    world.on_pay = in_turn(lambda: rt.comment(case.id, "Any news?", by=ANN))
    assert rt.approve(case.pending.id, by=BO).status == "completed" and world.payments == [10]


@sqlite_only
def test_nobody_can_fill_a_case_with_comments(world, monkeypatch):
    monkeypatch.setattr(collaboration, "MAX_NOTES", 1)
    rt, case = started(world)
    for text, error in [(" ", InvalidAnswer), ("x" * 10_001, LimitExceeded)]:
        with pytest.raises(error):
            rt.comment(case.id, text, by=ANN)
    rt.comment(case.id, "One", by=ANN)
    with pytest.raises(LimitExceeded):
        rt.comment(case.id, "Two", by=ANN)
    rt.comment(case.id, "One", by=BO)


def test_an_approver_hands_a_request_to_a_colleague_and_gives_nobody_authority(world):
    rt, case = started(world, approval=TWO)
    request = case.pending.id
    for by, to in [(BO, DAN), (BO, "cy"), (ANN, CY), (EVE, CY), (BO, replace(CY, tenant="acme"))]:
        with pytest.raises(NotAuthorized):
            rt.reassign(request, to=to, by=by)
    for _ in range(2):
        assert rt.reassign(request, to=CY, by=BO, reason="Away").pending.assignee == "cy"
    assert asked(rt, BO, CY) == [0, 1] and len(recorded(rt, case, "reassigned")) == 1
    with pytest.raises(NotAuthorized):
        rt.approve(request, by=Actor("cy"))
    rt.approve(request, by=CY)
    assert asked(rt, BO, CY) == [1, 0] and rt.verify()


def test_an_operator_can_make_one_exception_at_a_time(world):
    rt, case = started(world)
    request = case.pending.id
    rt.reassign(request, to=EVE, by=OPS)
    asyncio.run(rt.areassign(request, " Dan", OPS, reason="Finance is away"))
    assert asked(rt, EVE, DAN, BO) == [0, 1, 1] and rt.get(case.id, by=DAN) and rt.verify()
    for by in (EVE, Actor("dan", aliases={"ann"})):
        with pytest.raises(NotAuthorized):
            rt.approve(request, by=by)
    assert rt.approve(request, by=DAN).status == "completed" and rt.replay().ok
    with pytest.raises(StaleRequest):
        rt.reassign(request, to=CY, by=OPS)


@sqlite_only
@pytest.mark.parametrize("allow_self", [False, True])
def test_nothing_is_reassigned_to_the_requester_an_author_or_the_operator_themselves(world, allow_self):
    rt, case = started(world, approval=Approval(role="finance", allow_self=allow_self))
    request = rt.edit(case.id, "refund", {"cents": 20}, by=CY).pending.id
    for to in (" ANN", Actor("ann", {"finance"}), Actor("a.n", aliases={"ann"}), CY, OPS):
        with pytest.raises(NotAuthorized):
            rt.reassign(request, to=to, by=OPS)
    with pytest.raises(NotAuthorized, match="case of their own"):
        rt.reassign(rt.start(Ticket(), by=OPS).pending.id, to=DAN, by=OPS)


def test_a_question_moves_from_the_person_who_is_away(world):
    domain = Domain("survey", goal="colour")
    domain.ask("colour")(lambda: Interaction("TEXT", "Which colour?", assignee="bo"))
    rt, case = opened(world, domain)
    rt.reassign(case.pending.id, to=DAN, by=OPS)
    assert asked(rt, BO, DAN) == [0, 1]
    with pytest.raises(NotAuthorized):
        rt.answer(case.pending.id, "red", by=BO)
    assert rt.answer(case.pending.id, "blue", by=DAN).status == "completed"


def test_a_vote_can_be_taken_back_until_the_approval_is_full(world):
    rt, case = started(world, approval=TWO)
    request = case.pending.id
    rt.approve(request, by=BO)
    for by, error in [(CY, Conflict), (OPS, NotAuthorized)]:
        with pytest.raises(error):
            rt.retract(request, by=by)
    assert rt.retract(request, by=BO).pending.approvers == asyncio.run(rt.aretract(request, BO)).pending.approvers == []
    assert asked(rt, BO, CY) == [1, 1]
    assert rt.approve(request, by=CY).status == "waiting" and world.payments == []
    assert rt.approve(request, by=BO).status == "completed" and rt.verify() and rt.replay().ok
    with pytest.raises(StaleRequest):
        rt.retract(request, by=BO)


def test_in_an_ordered_approval_both_keep_to_the_part_whose_turn_it_is(world):
    parts = [Approval(role=role) for role in ("legal", "finance", "director")]
    rt, case = started(world, approval=Approval.all(*parts, ordered=True))
    request = case.pending.id
    rt.approve(request, by=LEO)
    rt.reassign(request, to=DAN, by=OPS)
    assert rt.approve(request, by=DAN).pending.approvers == ["leo", "dan"] and asked(rt, DAN, BO, DEE) == [0, 0, 1]
    assert rt.retract(request, by=LEO).pending.approvers == [] and asked(rt, LEO, DAN, DEE) == [1, 0, 0]
    for by in (LEO, DAN, DEE):
        case = rt.approve(request, by=by)
    assert case.status == "completed" and rt.verify()


@sqlite_only
def test_a_stand_in_can_only_fill_the_part_that_the_operator_meant(world):
    rt, case = started(world, approval=Approval.all(Approval(role="legal"), Approval(role="finance")))
    request = case.pending.id
    with pytest.raises(Conflict, match="Several parts are open"):
        rt.reassign(request, to=DAN, by=OPS)
    rt.approve(request, by=BO)
    with pytest.raises(Conflict, match="belongs to the part for the role 'finance'"):
        rt.reassign(request, to=CY, by=OPS)
    rt.reassign(request, to=DAN, by=OPS)
    assert rt.approve(request, by=DAN).status == "completed"


@sqlite_only
def test_one_operator_is_behind_at_most_one_vote(world):
    rt, case = started(world, approval=TWO)
    request, both = case.pending.id, replace(OPS, roles={"operator", "finance"})

    def refused(call, **arguments):
        with pytest.raises(NotAuthorized, match="cannot give or choose another"):
            call(request, **arguments)

    rt.approve(request, by=both)
    refused(rt.reassign, to=DAN, by=both)
    rt.retract(request, by=both)

    rt.reassign(request, to=DAN, by=both)
    rt.approve(request, by=DAN)
    refused(rt.reassign, to=EVE, by=both)
    refused(rt.approve, by=both)
    rt.retract(request, by=DAN)

    rt.reassign(request, to=EVE, by=both)
    rt.approve(request, by=EVE)
    refused(rt.approve, by=DAN)
    assert world.payments == []
    rt.reassign(request, to="kim", by=Actor("otto", {"operator"}))
    assert rt.approve(request, by=Actor("kim")).status == "completed" and rt.replay().ok


@sqlite_only
def test_one_operator_does_not_fill_the_parts_one_after_another(world):
    rt, case = started(world, approval=Approval.all(Approval(role="legal"), Approval(role="finance"), ordered=True))
    request = case.pending.id
    rt.reassign(request, to=DAN, by=OPS)
    rt.approve(request, by=DAN)
    with pytest.raises(NotAuthorized, match="cannot give or choose another"):
        rt.reassign(request, to=EVE, by=OPS)
    assert rt.approve(request, by=BO).status == "completed"
