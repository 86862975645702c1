"""Who may approve, and which question an answer counts for."""

from functools import partial

import pytest

from firmloop import Actor, Approval, InvalidAnswer, NotAuthorized, NotFound, StaleRequest
from tests.engine.helpers import AUTOMATIC, EVE, cents, opened, recorded, sqlite_only, started, together
from tests.support.refunds import ANN, BO, CY, OPS, Refund, Ticket, kinds

TWO = Approval(role="finance", quorum=2)
DI = Actor("di", roles={"finance"})


@sqlite_only
@pytest.mark.parametrize("actor", [EVE, OPS, Actor("ann", roles={"finance"}), Actor(" ANN ", roles={"Finance"})])
@pytest.mark.parametrize("action", ["approve", "reject", "request_changes"])
def test_the_requester_and_people_without_the_role_are_refused_and_recorded(world, actor, action):
    rt, case = started(world)
    with pytest.raises(NotAuthorized) as refusal:
        getattr(rt, action)(case.pending.id, by=actor, reason="Signed, bo from finance")
    (event,) = recorded(rt, case, "refused")
    assert (event.actor, event.data["action"], event.data["reason"]) == (actor.name, action, str(refusal.value))
    assert (rt.get(case.id).pending, world.keys) == (case.pending, [])


@sqlite_only
def test_an_approval_without_a_role_asks_the_requester_alone(world):
    rt, case = started(world, approval=Approval())
    for other in (BO, OPS):
        with pytest.raises(NotAuthorized):
            rt.approve(case.pending.id, by=other)
    assert rt.approve(case.pending.id, by=ANN).status == "completed"


@sqlite_only
def test_allow_self_admits_the_requester_only_with_the_role(world):
    rt, case = started(world, approval=Approval(role="finance", allow_self=True))
    with pytest.raises(NotAuthorized):
        rt.approve(case.pending.id, by=ANN)
    assert rt.approve(case.pending.id, by=Actor("ann", roles={"finance"})).status == "completed"


@sqlite_only
def test_an_author_may_not_approve_even_after_others_have_worked_on_it(world):
    rt, case = started(world)
    rt.edit(case.id, "refund", Refund(cents=60), by=BO)
    case = rt.edit(case.id, "refund", Refund(cents=70), by=OPS)
    with pytest.raises(NotAuthorized):
        rt.approve(case.pending.id, by=BO)
    case = rt.revise(case.id, "refund", by=OPS, reason="Look again.")
    assert world.repaired
    with pytest.raises(NotAuthorized):
        rt.approve(case.pending.id, by=BO)
    assert rt.inbox(BO) == []
    assert rt.approve(case.pending.id, by=CY).status == "completed"


@sqlite_only
def test_whoever_edited_what_the_arguments_derive_from_is_an_author(world):
    domain = world.domain(when=lambda: False, domain={"version": 2})
    domain.generate("letter", name="write")(lambda refund: f"You get {refund.cents}.")
    domain.effect("mail", approval=Approval(role="finance"))(lambda letter: "sent")
    rt, case = opened(world, domain)
    case = rt.edit(case.id, "refund", Refund(cents=60), by=BO)
    assert case.pending.arguments == {"letter": "You get 60."}
    with pytest.raises(NotAuthorized):
        rt.approve(case.pending.id, by=BO)


@sqlite_only
def test_the_rule_may_depend_on_the_result_and_an_automatic_approval_is_recorded(world):
    world.drafts = [10, 400]
    rt, small = started(world, approval=lambda refund: AUTOMATIC if refund.cents < 100 else TWO)
    assert (small.status, recorded(rt, small, "auto_approved")[0].data["reason"]) == ("completed", "Small enough.")
    assert rt.start(Ticket(), by=ANN).pending.quorum == 2
    assert world.payments == [10]


@sqlite_only
@pytest.mark.parametrize(("editor", "paid"), [(BO, []), (OPS, [10])])
def test_editing_under_a_threshold_asks_an_operator_unless_one_made_the_edit(world, editor, paid):
    world.drafts = [400]
    rt, case = started(world, approval=lambda refund: AUTOMATIC if refund.cents < 100 else TWO)
    rt.edit(case.id, "refund", Refund(cents=10), by=editor)
    assert (world.payments, rt.inbox(CY)) == (paid, [])
    for request in rt.inbox(OPS):
        rt.approve(request.id, by=OPS)
    assert world.payments == [10]


def test_a_quorum_counts_distinct_people(world):
    rt, case = started(world, approval=TWO)
    for same in (BO, BO, Actor("Bo ", roles={"finance"})):
        assert rt.approve(case.pending.id, by=same).pending.approvers == ["bo"]
    assert (world.keys, rt.inbox(BO), len(rt.inbox(CY))) == ([], [], 1)
    assert (rt.approve(case.pending.id, by=CY).status, world.payments) == ("completed", [10])


def test_a_quorum_reached_by_several_people_at_once_pays_once(world):
    rt, case = started(world, approval=TWO)
    answers = together(
        *(partial(world.runtime(world.domain(approval=TWO)).approve, case.pending.id, by) for by in (BO, CY, DI))
    )
    assert [isinstance(each, StaleRequest) for each in answers].count(True) == 1
    assert (rt.get(case.id).status, world.payments, kinds(rt, case).count("approved")) == ("completed", [10], 2)


@sqlite_only
def test_one_rejection_stops_a_quorum(world):
    rt, case = started(world, approval=TWO)
    rt.approve(case.pending.id, by=BO)
    case = rt.reject(case.pending.id, by=CY, reason="Out of warranty")
    assert (case.status, world.keys) == ("rejected", [])
    assert "Out of warranty" in case.reason


@sqlite_only
def test_a_vote_does_not_carry_over_to_another_snapshot(world):
    rt, case = started(world, approval=TWO)
    rt.approve(case.pending.id, by=BO)
    case = rt.edit(case.id, "refund", Refund(cents=60), by=OPS)
    assert (rt.approve(case.pending.id, by=CY).pending.approvers, world.keys) == (["cy"], [])


def test_unknown_superseded_and_finished_requests_each_get_a_typed_refusal(world):
    rt, first = started(world)
    live = rt.edit(first.id, "refund", Refund(cents=60), by=OPS).pending
    for unknown in ("", "nonsense", "other:1-abc", f"{first.id}:999", live.id + "0", None):
        with pytest.raises(NotFound):
            rt.approve(unknown, by=BO)
    with pytest.raises(StaleRequest):
        rt.approve(first.pending.id, by=BO)
    assert (rt.get(first.id).pending, world.keys) == (live, [])
    rt.approve(live.id, by=BO)
    for answer, by in ((rt.approve, CY), (rt.reject, BO)):
        with pytest.raises(StaleRequest):
            answer(live.id, by=by)
    assert (rt.get(first.id).status, world.payments) == ("completed", [60])


def test_the_same_answer_again_changes_nothing(world):
    rt, case = started(world)
    done = rt.approve(case.pending.id, by=BO)
    assert (rt.approve(case.pending.id, by=BO), world.payments) == (done, [10])


def test_a_double_click_from_two_processes_pays_once_and_is_no_error(world):
    rt, case = started(world)
    answers = together(*(partial(each.approve, case.pending.id, BO) for each in (rt, world.runtime())))
    assert [each.id for each in answers] == [case.id] * 2
    assert (rt.get(case.id).status, world.payments) == ("completed", [10])


def test_a_yes_and_a_no_at_once_have_one_winner_and_late_copies_leave_the_next_request_alone(world):
    domain = world.domain()
    domain.effect("mail", approval=Approval(role="finance"))(lambda order: "sent")
    rt, other = world.runtime(domain), world.runtime(domain)
    for _ in range(5):
        world.drafts, world.payments = [10], []
        case = rt.start(Ticket(), by=ANN)
        answers = partial(rt.approve, case.pending.id, BO), partial(other.reject, case.pending.id, CY)
        yes_lost, no_lost = (isinstance(each, StaleRequest) for each in together(*answers))
        assert yes_lost != no_lost
        second = rt.get(case.id).pending
        assert [isinstance(each, StaleRequest) for each in together(*answers)] == [yes_lost, no_lost]
        assert (second.target, rt.get(case.id).pending) == ("mail", second)
        assert world.payments == ([] if yes_lost else [10])


@sqlite_only
def test_an_approval_takes_no_other_kind_of_answer(world):
    rt, case = started(world)
    for value in (True, "yes", {"action": "approve"}):
        with pytest.raises(InvalidAnswer):
            rt.answer(case.pending.id, value, by=BO)
    with pytest.raises(InvalidAnswer):
        rt.resolve(case.pending.id, performed=True, by=BO, reason="Seen")
    with pytest.raises(InvalidAnswer):
        rt.request_changes(case.pending.id, by=BO, reason=" ")
    assert (rt.get(case.id).pending, world.keys) == (case.pending, [])


@sqlite_only
def test_a_request_shows_the_preview_and_what_changed_since_the_last_one(world):
    assert started(world)[1].pending.type == "CONFIRM"
    world.drafts = [10]
    rt, case = started(world, preview=lambda refund, order: {"before": order.paid_cents, "after": 500 - refund.cents})
    assert (case.pending.type, case.pending.preview) == ("REVIEW_DIFF", {"before": 500, "after": 490})
    case = rt.request_changes(case.pending.id, by=BO, reason="More")
    assert [(each.path, each.before, each.after) for each in case.pending.changes] == [("refund.cents", 10, 20)]
    assert cents(case) == 20
