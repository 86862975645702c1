"""`rt.node`: a whole Domain in a user's own graph."""

import asyncio
from datetime import timedelta
from typing import Any, TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from firmloop import Actor, Approval, Conflict, Domain, DomainError, NotPerformed, Retry, Runtime, StaleRequest
from firmloop.ledger.agents import cases_of_thread
from tests.middleware.shop import ANN, BO, CY, OPS, THREAD, approving, asked


class State(TypedDict, total=False):
    order: str
    cents: int
    refund: dict[str, Any]
    other: dict[str, Any]


class Desk:
    def __init__(self, store):
        self.paid, self.is_closed = [], False
        refunds = Domain("refunds", goal="receipt")

        @refunds.effect("receipt", approval=Approval(role="finance"), retry=Retry(1))
        def pay(task: dict) -> str:
            if self.is_closed:
                raise NotPerformed("The bank is closed.")
            self.paid.append(task["cents"])
            return "paid"

        self.refunds, self.runtime = refunds, Runtime(refunds, store=store)

    def node(self, into="refund"):
        terms = {"task": lambda state: {"cents": state["cents"]}, "case_id": lambda state: f"{into}-{state['order']}"}
        return self.runtime.node(self.refunds, into=into, **terms)

    def build(self, *nodes, nested=False):
        named = [(f"step_{at}", each) for at, each in enumerate(nodes or [self.node()])]
        builder = StateGraph(State).add_sequence(named).add_edge(START, "step_0")
        if nested:
            builder = StateGraph(State).add_node("inner", builder.compile()).add_edge(START, "inner")
        self.graph = builder.compile(InMemorySaver())
        return self

    def start(self, by=ANN, config=THREAD, cents=500):
        return self.graph.invoke({"order": "7", "cents": cents}, config, context={"actor": by})

    def resume(self, answer=None, by=BO, config=THREAD):
        return self.graph.invoke(answer and Command(resume=answer), config, context={"actor": by})


@pytest.fixture
def desk(store):
    desk = Desk(store)
    yield desk
    desk.runtime.close()


@pytest.mark.parametrize("nested", [False, True])
def test_it_pauses_for_its_case_and_writes_the_outcome(desk, nested):
    (request,) = asked(desk.build(nested=nested).start())
    assert asked(desk.resume(approving(request), by=ANN))[0]["refused"].startswith("NotAuthorized")
    assert asked(desk.resume(by=BO))[0]["id"] == request["id"] and desk.paid == []
    results = {"task": {"cents": 500}, "receipt": "paid"}
    outcome = {"case_id": "refund-7", "status": "completed", "reason": None, "results": results}
    assert desk.resume(approving(request))["refund"] == outcome
    with pytest.raises(StaleRequest):
        desk.resume(approving(request, "reject"), by=CY)
    for checkpoint in list(desk.graph.get_state_history(THREAD)):
        assert desk.resume(by=CY, config=checkpoint.config)["refund"] == outcome
    assert desk.paid == [500]


def test_a_decision_made_elsewhere_is_read_on_resuming(desk):
    (request,) = asked(desk.build().start())
    desk.runtime.reject(request["id"], by=BO, reason="Too much.")
    refund = asyncio.run(desk.graph.ainvoke(None, THREAD))["refund"]
    assert refund["status"] == "rejected" and "Too much." in refund["reason"]


def test_the_next_case_is_the_speakers_too(desk):
    anna = Actor("anna", {"finance"})
    desk.build(lambda state: {"order": interrupt("Which?")}, desk.node(), desk.node("other")).start(by=anna)
    (first,) = asked(desk.resume("7", by=BO))
    assert asked(desk.resume(approving(first), by=BO))[0]["refused"]  # Bo chose the order.
    (second,) = asked(desk.resume({"decisions": [{"type": "approve"}]}, by=CY))
    assert (first["requester"], second["requester"], second["refused"]) == ("anna", "anna", None)
    assert asked(desk.resume(approving(second), by=anna))[0]["refused"] and desk.paid == [500]


def test_a_case_that_failed_keeps_the_graph_waiting_for_its_retry(desk):
    desk.is_closed = True
    (waiting,) = asked(desk.resume(approving(asked(desk.build().start())[0])))
    assert (waiting["kind"], waiting["status"]) == ("wait", "failed")
    desk.is_closed = False
    assert desk.resume({"action": "retry"}, by=ANN)["refund"]["status"] == "completed"


def test_it_wakes_its_requesters_case_and_nobody_elses(desk):
    request = desk.runtime.start({"cents": 500}, by=ANN, case_id="refund-7").pending
    with pytest.raises(Conflict):
        desk.build().start(by=CY)
    assert asked(desk.start())[0]["id"] == request.id
    with pytest.raises(Conflict):
        desk.start(cents=900)


@pytest.mark.parametrize("prunes", [False, True])
def test_erasing_or_pruning_its_case_forgets_the_thread(desk, prunes):
    desk.resume(approving(asked(desk.build().start())[0]))
    assert cases_of_thread(desk.runtime.ledger, "t") == ["refund-7"]
    if prunes:
        desk.runtime.prune(older_than=timedelta(0), by=OPS)
    else:
        desk.runtime.erase("refund-7", by=OPS)
    assert cases_of_thread(desk.runtime.ledger, "t") == []


def test_a_slip_is_an_error_when_the_node_is_made(desk):
    with pytest.raises(DomainError, match="case_id="):
        desk.runtime.node(desk.refunds, task=dict, case_id="order", into="refund")
