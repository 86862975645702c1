"""Deciding many Requests in one call."""

import asyncio
import itertools

import pytest

from firmloop import Actor, InvalidAnswer, LimitExceeded, NotAuthorized, NotFound, StaleRequest
from tests.engine.helpers import one_driver, sqlite_only
from tests.support.invoices import invoices, submit
from tests.support.refunds import BO, CY, OPS, kinds


def summary(outcomes):
    return [type(each) if isinstance(each, Exception) else each.status for each in outcomes.values()]


@pytest.mark.parametrize("is_async", [False, True])
def test_each_request_has_its_own_outcome_and_a_refusal_stops_no_other(world, is_async):
    rt = world.runtime(invoices(world))
    stale, own, foreign, first, second = (
        submit(world, rt, amount=amount, **options)
        for amount, options in enumerate([{}, {"by": BO}, {"by": Actor("ann", tenant="acme")}, {}, {}])
    )
    rt.edit(stale.id, "invoice", {"amount": 9000}, by=CY)
    ids = ["nonsense", *(case.pending.id for case in (stale, own, foreign, first, second, first))]
    for _ in range(2):
        outcomes = asyncio.run(rt.aapprove_many(ids, BO)) if is_async else rt.approve_many(ids, by=BO)
        assert list(outcomes) == ids[:-1] and world.payments == [3, 4]
        assert summary(outcomes) == [NotFound, StaleRequest, NotAuthorized, NotFound, "completed", "completed"]
    assert kinds(rt, own)[-1] == "refused"


@one_driver
@pytest.mark.parametrize("is_async", [False, True])
def test_without_waiting_the_answers_are_committed_and_a_worker_runs_the_effects(world, is_async):
    rt = world.runtime(invoices(world))
    yes, no = ([submit(world, rt, amount=amount).pending.id for amount in pair] for pair in ((1, 2), (3, 4)))
    if is_async:
        outcomes = asyncio.run(rt.aapprove_many(yes, BO, wait=False)) | asyncio.run(rt.areject_many(no, BO, wait=False))
    else:
        outcomes = rt.approve_many(yes, BO, wait=False) | rt.reject_many(no, BO, reason="No receipt", wait=False)
    assert summary(outcomes) == ["running"] * 4 and world.payments == rt.inbox(BO) == []
    rt.close()

    worker = world.runtime(invoices(world))
    assert worker.tick() == 4 and sorted(world.payments) == [1, 2]
    assert [case.status for case in worker.cases(sort="oldest")] == ["completed"] * 2 + ["rejected"] * 2
    assert worker.verify() and worker.replay().ok


@one_driver
def test_a_domain_can_forbid_bulk_approval_but_not_rejection(world):
    rt = world.runtime(invoices(world, bulk_approval=False))
    first, second = (submit(world, rt).pending.id for _ in range(2))
    assert [each.bulk_exclusions for each in rt.inbox(BO)] == [["forbidden"]] * 2
    assert summary(rt.approve_many([first], by=BO)) == [NotAuthorized] and not world.payments
    assert summary(rt.reject_many([second], by=BO)) == ["rejected"]
    assert rt.approve(first, by=BO).status == "completed"


@sqlite_only
def test_a_request_says_why_select_all_should_leave_it_out(world):
    rt = world.runtime(invoices(world))
    plain, odd, rejected = (submit(world, rt, note=note) for note in ("", "odd", ""))
    rt.reject(rejected.pending.id, by=BO)
    rejected = rt.retry(rejected.id, by=OPS)
    world.drafts = [10, 20]
    refunds = world.runtime()
    paid = refunds.approve(refunds.start({}, by=CY).pending.id, by=BO)
    paid = refunds.revise(paid.id, "refund", by=OPS, reason="Too little")
    assert (plain.pending.bulk_exclusions, odd.pending.bulk_exclusions) == ([], ["warning"])
    assert "earlier_rejection" in rejected.pending.bulk_exclusions and "earlier_run" in paid.pending.bulk_exclusions


@sqlite_only
@one_driver
def test_what_is_no_list_of_ids_is_refused_whole(world):
    rt = world.runtime(invoices(world))
    request = submit(world, rt).pending
    for given in (request.id, [request.id, request], None):
        with pytest.raises(InvalidAnswer):
            rt.approve_many(given, by=BO)
    with pytest.raises(LimitExceeded):
        rt.approve_many(itertools.repeat(request.id), by=BO)
    assert not world.payments and rt.approve_many([], by=BO) == {}
