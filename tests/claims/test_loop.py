"""The loop with no model at all."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from examples.claims.office import DESKS
from firmloop import Actor, NotAuthorized, StaleRequest
from tests.claims.conftest import ANN, BO, CY, OLGA, SUE, assess, claim, handler


def count(rt, case, kind):
    return sum(event.kind == kind for event in rt.events(case.id))


def dispute(rt, case):
    return rt.revise(case.id, "triage", by=OLGA, reason="The roof may be unsound.")


def test_a_claim_is_triaged_by_rule_assigned_assessed_and_paid(rt, office):
    case = rt.start(claim(), by=ANN)
    assert "no model" in case.pending.target["triage"]["reason"]
    assert office.assignments() == [("C-1", "hana")] and rt.inbox(Actor("hana")) == [case.pending]
    case = assess(rt, case, "4100.50")
    assert office.payments() == []
    assert rt.approve(case.pending.id, by=BO).status == "completed"
    assert office.payments() == [("C-1", "4100.50")]


@pytest.mark.parametrize(("usd", "paid_by_one"), [("10000.00", True), ("10000.01", False)])
def test_two_people_approve_above_the_threshold(rt, office, usd, paid_by_one):
    request = assess(rt, rt.start(claim(usd=20_000), by=ANN), usd).pending
    rt.approve(request.id, by=BO)
    rt.approve(request.id, by=BO)
    assert bool(office.payments()) == paid_by_one
    if not paid_by_one:
        rt.approve(request.id, by=CY)
    assert office.payments() == [("C-1", usd)]


def test_the_handler_may_not_approve_their_own_assessment(rt, office):
    case = assess(rt, rt.start(claim(), by=ANN), 4200)
    with pytest.raises(NotAuthorized):
        rt.approve(case.pending.id, by=Actor(handler(case).name, {"finance"}))
    assert office.payments() == []


def test_more_than_was_claimed_goes_back_to_the_handler(rt):
    case = assess(rt, rt.start(claim(), by=ANN), 42_000)
    assert "more than the $4,200.00 claimed" in case.pending.problems[0].message
    assert assess(rt, case, 4200).pending.arguments["assessment"]["payable_usd"] == "4200.00"


def test_a_declined_claim_completes_unpaid(rt, office):
    assert assess(rt, rt.start(claim(), by=ANN), 0).status == "completed"
    assert office.payments() == []


def test_a_claim_that_is_filed_twice_is_paid_once(rt, office):
    cases = [rt.approve(assess(rt, rt.start(claim(), by=ANN), 4200).pending.id, by=BO) for _ in range(2)]
    assert [case.status for case in cases] == ["completed", "failed"] and "paid already" in cases[1].reason
    assert office.payments() == [("C-1", "4200.00")]


def test_a_missed_deadline_escalates_once_across_restarts(open_runtime, rt, clock):
    case = rt.start(claim(), by=ANN)
    clock.advance(days=2, seconds=-1)
    rt.tick()
    with pytest.raises(NotAuthorized):
        rt.answer(case.pending.id, {"payable_usd": 1}, by=SUE)
    for _ in range(3):
        clock.advance(seconds=1)
        open_runtime().tick()
    assert [request.id for request in rt.inbox(SUE)] == [case.pending.id] and count(rt, case, "escalated") == 1
    assert rt.answer(case.pending.id, {"payable_usd": 1}, by=SUE).pending.tool == "pay"


def test_claims_filed_at_once_share_the_days_fees(open_runtime, office, clock):
    rt = open_runtime(daily_fees_usd=Decimal(1000))
    with ThreadPoolExecutor(5) as threads:
        cases = list(threads.map(lambda n: rt.start(claim(peril="Fire", id=f"C-{n}"), by=ANN), range(5)))
    held = [case for case in cases if case.status == "blocked"]
    assert len(office.assignments()) == 2 and len(held) == 3 and "handling-fees" in held[0].reason
    clock.advance(days=1)
    assert [rt.retry(case.id, by=OLGA).status for case in held] == ["waiting", "waiting", "blocked"]
    assert len(office.assignments()) == 4


def test_a_dispute_reassigns_only_after_new_authorisation(rt, office, clock):
    first = rt.start(claim(), by=ANN)
    clock.advance(days=1)
    case = dispute(rt, first)
    assert case.pending.earlier["value"]["handler"] == "hana" and len(office.assignments()) == 1
    with pytest.raises(StaleRequest):
        assess(rt, first, 4200)
    case = rt.approve(case.pending.id, by=OLGA)
    assert office.assignments() == [("C-1", "hana"), ("C-1", "sam")]
    for days, escalations in ((4.9, 0), (0.1, 1)):  # The new handler has the whole of their own deadline.
        clock.advance(days=days)
        rt.tick()
        assert count(rt, case, "escalated") == escalations


def test_only_an_operator_disputes(rt):
    with pytest.raises(NotAuthorized):
        rt.revise(rt.start(claim(), by=ANN).id, "triage", by=ANN, reason="I want a specialist.")


def test_a_rejected_reassignment_leaves_the_claim_with_its_handler(rt, office):
    case = rt.reject(dispute(rt, rt.start(claim(), by=ANN)).pending.id, by=OLGA, reason="It is only dents.")
    assert rt.approve(assess(rt, case, 4200).pending.id, by=BO).status == "completed"
    assert office.assignments() == [("C-1", "hana")]


def test_a_dispute_voids_the_old_handlers_assessment(rt, office):
    assessed = assess(rt, rt.start(claim(), by=ANN), 4200)
    case = rt.approve(dispute(rt, assessed).pending.id, by=OLGA)
    with pytest.raises(StaleRequest):
        rt.approve(assessed.pending.id, by=BO)
    rt.approve(assess(rt, case, 3000).pending.id, by=BO)
    assert office.payments() == [("C-1", "3000.00")]


def test_a_dispute_after_payment_neither_reassigns_nor_pays(rt, office):
    case = dispute(rt, rt.approve(assess(rt, rt.start(claim(), by=ANN), 4200).pending.id, by=BO))
    assert case.status == "completed" and len(office.assignments()) == len(office.payments()) == 1


def test_with_no_specialist_a_supervisor_chooses_the_route(rt, office):
    office.roster["specialist"] = DESKS["specialist"].model_copy(update={"handlers": ()})
    case = rt.start(claim(peril="Fire"), by=ANN)
    assert "has no handler" in case.pending.problems[0].message and office.assignments() == []
    case = rt.answer(case.pending.id, {**case.pending.value, "route": "standard"}, by=SUE)
    rt.approve(case.pending.id, by=OLGA)
    assert office.assignments() == [("C-1", "hana")]
