"""`Approval.all` and named approvers."""

from datetime import timedelta
from itertools import permutations

import pytest

from firmloop import Actor, Approval, DomainError, Escalation, NotAuthorized, StaleRequest
from tests.engine.helpers import AUTOMATIC, DEE, after, recorded, sqlite_only, started, together
from tests.support.refunds import ANN, BO, CY, OPS, Ticket

LEGAL, FINANCE = Approval(role="legal"), Approval(role="finance")
LEA, LOU = Actor("lea", roles={"legal"}), Actor("lou", roles={"legal"})
BOTH = Actor("max", roles={"legal", "finance"})


def parts(case):
    return [(part.status, part.approvers) for part in case.pending.parts]


def test_each_part_signs_the_one_request(world):
    rt, case = started(world, approval=Approval.all(LEGAL, FINANCE))
    request = case.pending.id
    case = rt.approve(request, BO)
    assert (case.pending.id, parts(case)) == (request, [("open", []), ("approved", ["bo"])])
    assert (len(rt.inbox(LEA)), rt.inbox(CY), world.payments) == (1, [], [])
    with pytest.raises(NotAuthorized, match="now needs the role 'legal'"):
        rt.approve(request, CY)
    assert rt.approve(request, BO).pending.approvers == ["bo"]
    assert rt.verify().ok
    assert (rt.approve(request, LEA).status, world.payments) == ("completed", [10])
    assert rt.verify().ok and rt.replay().ok


@sqlite_only
@pytest.mark.parametrize("other", [LEA, BO])
def test_someone_with_both_roles_fills_only_the_one_that_is_left(world, other):
    rt, case = started(world, approval=Approval.all(LEGAL, FINANCE))
    rt.approve(case.pending.id, BOTH)
    assert (rt.approve(case.pending.id, BOTH).status, len(rt.inbox(other))) == ("waiting", 1)
    assert rt.approve(case.pending.id, other).status == "completed"


@sqlite_only
def test_any_order_of_people_who_can_fill_the_parts_does(world):
    people = [Actor("a", {"x", "y"}), Actor("b", {"y", "z"}), Actor("c", {"x"}), Actor("d", {"y"})]
    rule = Approval.all(Approval(role="x"), Approval(role="y", quorum=2), Approval(role="z"))
    rt = world.runtime(world.domain(approval=rule))
    world.drafts = [10]
    for order in permutations(people):
        request = rt.start(Ticket(), ANN).pending.id
        assert [rt.approve(request, each).status for each in order] == [*["waiting"] * 3, "completed"]


def test_votes_at_the_same_moment_both_count(world):
    rt, case = started(world, approval=Approval.all(LEGAL, FINANCE))
    together(lambda: rt.approve(case.pending.id, LEA), lambda: rt.approve(case.pending.id, BO))
    assert (rt.get(case.id).status, world.payments) == ("completed", [10])


def test_ordered_parts_are_asked_in_turn_and_escalate_from_then(world):
    finance = Approval(role="finance", escalate=[Escalation(timedelta(days=1), "director")])
    rt, case = started(world, approval=Approval.all(LEGAL, finance, ordered=True))
    case = after(world, rt, case, days=2)
    assert (parts(case), rt.inbox(BO), case.pending.escalated) == ([("open", []), ("later", [])], [], [])
    with pytest.raises(NotAuthorized, match="not bo's turn"):
        rt.approve(case.pending.id, BO)
    rt.approve(case.pending.id, LEA)
    assert (len(rt.inbox(BO)), rt.inbox(LOU), len(recorded(rt, case, "stage_opened"))) == (1, [], 1)
    assert after(world, rt, case, hours=23).pending.escalated == []
    assert after(world, rt, case, hours=1).pending.parts[1].escalated == ["director"]
    assert rt.verify().ok
    assert rt.approve(case.pending.id, DEE).status == "completed"


@sqlite_only
def test_an_escalation_fills_only_its_own_part(world):
    finance = Approval(role="finance", escalate=[Escalation(timedelta(days=1), "director")])
    rt, case = started(world, approval=Approval.all(LEGAL, finance))
    rt.approve(after(world, rt, case, days=1).pending.id, DEE)
    with pytest.raises(NotAuthorized):
        rt.approve(case.pending.id, Actor("dan", {"director"}))
    assert world.payments == []


@sqlite_only
@pytest.mark.parametrize("change", ["edit", "world"])
def test_a_change_voids_every_vote(world, change):
    rt, case = started(world, approval=Approval.all(LEGAL, FINANCE))
    first = rt.approve(case.pending.id, LEA).pending.id
    if change == "edit":
        case = rt.edit(case.id, "refund", {"cents": 20}, by=OPS)
        with pytest.raises(StaleRequest):
            rt.approve(first, BO)
    else:
        world.paid_cents = 400
        case = rt.approve(first, BO)
    assert (parts(case), world.payments) == ([("open", []), ("open", [])], [])


@sqlite_only
def test_one_rejection_stops_it_even_from_a_part_that_is_filled(world):
    rt, case = started(world, approval=Approval.all(LEGAL, FINANCE, ordered=True))
    rt.approve(case.pending.id, LEA)
    assert rt.reject(case.pending.id, LOU).status == "rejected"


@sqlite_only
def test_each_part_excludes_the_requester_unless_it_allows_them(world):
    rt = world.runtime(world.domain(approval=Approval.all(Approval(role="legal", allow_self=True), FINANCE)))
    request = rt.start(Ticket(), BOTH).pending.id
    rt.approve(request, LEA)
    with pytest.raises(NotAuthorized):
        rt.approve(request, BOTH)
    assert (rt.inbox(BOTH), world.payments) == ([], [])


def test_named_people_approve_but_not_their_own_case(world):
    rt, case = started(world, approval=Approval(users=[" Bo", "cy", "ann"], quorum=2))
    for stranger in (ANN, DEE):
        with pytest.raises(NotAuthorized):
            rt.approve(case.pending.id, stranger)
    assert rt.approve(case.pending.id, Actor("BO")).status == "waiting"
    assert rt.approve(rt.inbox(CY)[0].id, CY).status == "completed"


@sqlite_only
@pytest.mark.parametrize("rule", [Approval(users="ann"), Approval.all(Approval(users=["bo"]), Approval(users=["bo"]))])
def test_an_approval_that_nobody_could_complete_blocks_the_case(world, rule):
    _, case = started(world, approval=rule)
    assert case.status == "blocked" and "too few of them" in case.reason


@pytest.mark.parametrize(
    "make",
    [
        Approval.all,
        lambda: Approval.all([LEGAL, FINANCE]),
        lambda: Approval.all(LEGAL, AUTOMATIC),
        lambda: Approval.all(Approval.all(LEGAL, FINANCE, ordered=True), LEGAL),
        lambda: Approval(users=[]),
        lambda: Approval(users=["bo"], quorum=2),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(make):
    with pytest.raises(DomainError):
        make()


@sqlite_only
def test_someone_whom_a_later_part_cannot_do_without_is_kept_for_it(world):
    rt, case = started(world, approval=Approval.all(FINANCE, Approval(users=["bo"]), ordered=True))
    with pytest.raises(NotAuthorized, match="A later part needs bo"):
        rt.approve(case.pending.id, BO)
    assert [rt.approve(case.pending.id, each).status for each in (CY, BO)] == ["waiting", "completed"]
