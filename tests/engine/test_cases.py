"""Starting, finding and reading cases."""

from datetime import timedelta
from functools import partial
from uuid import uuid4

import pytest

from firmloop import (
    Actor,
    Approval,
    Conflict,
    Domain,
    DomainError,
    Escalation,
    InvalidAnswer,
    NotAuthorized,
    NotFound,
    Runtime,
)
from tests.engine.helpers import DEE, EVE, after, sqlite_only, started, together
from tests.support.refunds import ANN, BO, CY, OPS, Ticket, kinds


def test_the_same_start_again_returns_the_same_case_and_any_other_is_a_conflict(world):
    rt = world.runtime()
    case = rt.start(Ticket(), by=ANN, case_id="ticket-812")
    assert rt.start({"message": "Arrived broken", "order_id": "7"}, by=ANN, case_id="ticket-812") == case
    for task, by in ((Ticket(order_id="8"), ANN), (Ticket(), EVE)):
        with pytest.raises(Conflict):
            rt.start(task, by=by, case_id="ticket-812")
    assert (rt.get(case.id).pending, world.drafted) == (case.pending, 1)


def test_starts_at_once_make_one_case_and_ask_the_model_once(world):
    rt, other = world.runtime(), world.runtime()
    cases = together(*(partial(each.start, Ticket(), ANN, case_id="c") for each in (rt, rt, other, other)))
    assert ({case.id for case in cases}, world.drafted, len(rt.inbox(BO))) == ({"c"}, 1, 1)


@pytest.mark.parametrize("case_id", ["a:1-b", "Bestellung № 7", "it's; -- ?%s"])
def test_any_printable_id_works(world, case_id):
    rt = world.runtime()
    assert rt.approve(rt.start(Ticket(), by=ANN, case_id=case_id).pending.id, by=BO).id == case_id


@sqlite_only
def test_a_bad_start_is_refused_by_name_and_leaves_no_case(world):
    rt = world.runtime()
    for error, named, given in [
        (InvalidAnswer, "order_id", {"task": {"order_id": 7}}),
        (InvalidAnswer, "case id", {"case_id": " "}),
        (InvalidAnswer, "case id", {"case_id": "a\0b"}),
        (NotAuthorized, "Actor", {"by": "ann"}),
        (NotFound, "returns", {"domain": "returns"}),
    ]:
        with pytest.raises(error, match=named):
            rt.start(**{"task": Ticket(), "by": ANN, **given})
    assert rt.cases() == []


@sqlite_only
def test_with_several_domains_start_says_which(world):
    with Runtime(world.domain(), Domain("notes", goal="task"), store=world.store) as rt:
        with pytest.raises(InvalidAnswer, match="refunds, notes"):
            rt.start({}, by=ANN)
        assert rt.start({}, by=ANN, domain="notes").status == "completed"
        request = rt.start({}, by=ANN, domain="refunds").pending
        with pytest.raises(NotFound, match="refunds"):
            world.runtime(Domain("notes", goal="task")).approve(request.id, by=BO)
        assert rt.approve(request.id, by=BO).status == "completed"


def test_an_unknown_case_is_not_found(world):
    rt = world.runtime()
    for call in (rt.get, rt.events, partial(rt.cancel, by=OPS), partial(rt.retry, by=OPS)):
        with pytest.raises(NotFound):
            call("missing")


@sqlite_only
def test_the_requester_operators_and_those_asked_may_read(world):
    rt, case = started(world)
    rt.approve(case.pending.id, by=BO)
    for read in (rt.get, rt.events, rt.artifacts):
        assert all(read(case.id, by=actor) for actor in (ANN, OPS, BO, CY))
        with pytest.raises(NotAuthorized):
            read(case.id, by=EVE)
    assert (rt.cases(by=EVE), len(rt.cases(by=ANN))) == ([], 1)


@sqlite_only
def test_a_domain_names_its_own_operators(world):
    rt, case = started(world, domain={"operators": "director"})
    with pytest.raises(NotAuthorized):
        rt.cancel(case.id, by=OPS)
    assert rt.cancel(case.id, by=DEE).status == "cancelled"


def test_an_inbox_holds_what_the_actor_may_answer_soonest_to_expire_first(world):
    rt, ids = world.runtime(), []
    for requester in (BO, ANN, BO, ANN, ANN):
        ids.append(rt.start(Ticket(), by=requester).id)
        world.clock.advance(minutes=1)
    first = rt.inbox(BO, limit=2)
    assert [request.case_id for request in first + rt.inbox(BO, after=first[-1])] == [ids[1], ids[3], ids[4]]
    assert (len(rt.inbox(CY)), rt.inbox(ANN), rt.inbox(Actor("finance"))) == (5, [], [])


def test_cases_are_listed_by_status_domain_age_and_lateness(world):
    rt, late = started(world, approval=Approval(role="finance", escalate=[Escalation(timedelta(days=1), "director")]))
    after(world, rt, late, days=2)
    done = rt.approve(rt.start(Ticket(), by=ANN).pending.id, by=BO)
    for wanted, found in [
        ({}, [done, late]),
        ({"status": " Completed"}, [done]),
        ({"domain": "other"}, []),
        ({"older_than": timedelta(days=1)}, [late]),
        ({"overdue": True}, [late]),
    ]:
        assert [case.id for case in rt.cases(**wanted)] == [case.id for case in found]


def test_the_events_explain_each_step_and_who_took_it(world):
    rt, case = started(world)
    world.clock.advance(hours=1)
    case = rt.approve(case.pending.id, by=BO)
    events = {event.kind: event for event in rt.events(case.id)}
    story = (
        "started looked_up tool_called generated validated accepted requested approved effect_claimed effect_succeeded"
    )
    assert kinds(rt, case) == [*story.split(), "closed", "completed"]
    assert [event.seq for event in events.values()] == list(range(1, 13))
    assert (events["started"].actor, events["approved"].actor, events["approved"].at) == ("ann", "bo", world.clock())
    for cause, consequence in (
        ("tool_called", "generated"),
        ("requested", "approved"),
        ("effect_claimed", "effect_succeeded"),
    ):
        assert events[consequence].decision == events[cause].decision == events[cause].seq
    assert events["effect_claimed"].data["arguments"]["refund"] == {"cents": 10}
    assert (len({event.hash for event in events.values()}), events["completed"].hash) == (12, case.head)


@sqlite_only
def test_a_name_in_place_of_an_actor_is_refused_by_every_call(world):
    rt, case = started(world)
    for call in (partial(rt.start, {}), partial(rt.approve, case.pending.id), rt.inbox):
        with pytest.raises(NotAuthorized, match="with an Actor"):
            call("bo")
    for read in (partial(rt.get, case.id), rt.cases):
        with pytest.raises(NotAuthorized, match="with an Actor"):
            read(by="")


@sqlite_only
def test_a_uuid_serves_as_a_case_id(world):
    rt, case_id = world.runtime(), uuid4()
    assert rt.start(Ticket(), by=ANN, case_id=case_id).id == rt.get(case_id).id == str(case_id)


@sqlite_only
@pytest.mark.parametrize("option", [{"model": "gpt"}, {"chooser": "gpt"}, {"clock": "now"}, {"connections": 0}])
def test_a_wrong_option_is_named_when_the_runtime_is_built(world, option):
    with pytest.raises(DomainError, match=f"{next(iter(option))}="):
        world.runtime(**option)


def test_someone_in_very_many_groups_has_an_inbox(world):
    rt, case = started(world)
    joiner = Actor("jo", roles={"finance", *(f"group-{number}" for number in range(600))})
    assert [request.case_id for request in rt.inbox(joiner)] == [each.id for each in rt.cases(by=joiner)] == [case.id]
