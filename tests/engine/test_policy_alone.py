"""The Policy as a pure function of recorded facts: no model, no store, no clock and no graph."""

import copy
import subprocess
import sys

import pytest

from firmloop import Budget, Limits, NotAuthorized
from firmloop.cases.commands import Act, Start
from firmloop.cases.events import StoredEvent
from firmloop.cases.events.results import Generated, LookedUp, Validated
from firmloop.cases.fold import apply_new, fold
from firmloop.cases.hashing import reference
from firmloop.cases.sessions import CaseState
from firmloop.cases.time import SECOND
from firmloop.policy import commands, gate, requests, schedule
from firmloop.policy.context import Memo, put_json
from firmloop.policy.decide import decide
from firmloop.policy.decisions import CallTool, Fail, RequestApproval, Wait
from firmloop.policy.freshness import Freshness
from firmloop.tools.registry import Registry
from tests.support.refunds import ANN, BO, Ticket, World


class Paper:
    """A refund case written down by hand. No tool ever runs."""

    now = leased_until = 0
    store_id, limits = "paper", Limits()

    def __init__(self, **declared):
        world = World(None)
        world.on_lookup = world.on_draft = world.on_pay = pytest.fail
        self.adapter, self.case, self.log, self._bodies = Registry(world.domain(**declared)), CaseState("c"), [], {}
        self.plan, self.memo = self.adapter.plan, Memo()
        self.write(*commands.start(self.plan, self, Start(Ticket()), ANN))

    def read(self, ref):
        return self._bodies[ref]

    def put_payload(self, body):
        self._bodies[ref := reference("salt", body)] = body
        return ref

    def events(self, *classes, since=0):
        return [event for event in self.log if isinstance(event, classes) and event.seq >= since]

    def write(self, *events):
        for event in events:
            seq = self.case.seq + 1
            self.log.append(event.placed(seq, self.now, event.decision or seq))
            apply_new(self.case, self.log[-1])

    def decide(self):
        while isinstance(decision := decide(self.adapter, self), list):
            self.write(*decision)
        return decision

    def answer(self, kind, value=None, **data):
        """Write down what the tool that the Policy calls for is said to have answered."""
        decision = self.decide()
        result, inputs = self.plan.steps[decision.tool].result, self.case.basis(decision.given)
        version = self.case.basis([result]).get(result, 0) + 1
        if kind is Generated:
            data |= {"basis": inputs, "policy": self.plan.version}
        if kind is not Validated:
            data["value"] = put_json(self, value)
        self.write(kind(tool=decision.tool, result=result, version=version, inputs=inputs, **data))

    def drafted(self, *fixes):
        self.answer(LookedUp, {"id": "7", "paid_cents": 500})
        self.answer(Generated, {"cents": 10}, origin="original")
        self.answer(Validated, fixes=list(fixes))
        return self

    def offered(self):
        freshness, step = Freshness(self.plan, self), self.plan.steps[self.decide().tool]
        self.write(*requests.approval(freshness, step, gate.offer(freshness, step, requests.as_of_now(self))))
        return self.case.workflow.request


def test_it_reads_before_it_judges_and_judges_before_it_asks():
    assert Paper().decide() == CallTool("fetch_order", "lookup", ("task",))
    assert Paper().drafted().decide() == RequestApproval("pay")
    assert Paper().drafted("repair").decide() == CallTool("fix", "repair", ("refund",))


def test_it_calls_for_the_effect_only_on_an_answer_with_authority():
    paper = Paper().drafted()
    approve = Act("approve", paper.offered().id)
    assert paper.decide() == Wait()
    with pytest.raises(NotAuthorized):
        commands.act(paper.plan, paper, approve, ANN)
    paper.write(*commands.act(paper.plan, paper, approve, BO))
    assert paper.decide() == CallTool("pay", "effect")


def test_the_gate_compares_facts():
    paper = Paper().drafted()
    snapshot = paper.offered().snapshot

    def mismatch():
        return gate.compare(Freshness(paper.plan, paper), snapshot, is_allowed=True, since="after approval")

    assert mismatch() is None
    reading = {"tool": "fetch_order", "result": "order", "version": 2, "inputs": {"task": 1}}
    paper.write(LookedUp(**reading, value=put_json(paper, {"id": "7", "paid_cents": 5})))
    assert "order.paid_cents" in mismatch()


def test_time_is_one_of_the_facts():
    paper = Paper().drafted()
    paper.offered()
    assert schedule.due(paper.plan, paper) == []
    paper.now = 7 * 24 * 3600 * SECOND
    paper.write(*schedule.due(paper.plan, paper))
    assert isinstance(paper.decide(), Fail)


def test_a_budget_is_a_block_and_not_a_failure():
    paper = Paper(domain={"budget": Budget(model_calls=0)})
    paper.answer(LookedUp, {"id": "7", "paid_cents": 500})
    assert paper.decide().status == "blocked"


def test_deciding_changes_nothing_and_the_events_alone_give_the_same_decision():
    paper = Paper().drafted()
    decision, before = paper.decide(), copy.deepcopy(paper.case)
    assert (paper.decide(), paper.case) == (decision, before)
    paper.case = fold("c", map(StoredEvent.of, paper.log))
    assert (paper.decide(), paper.case) == (decision, before)


def test_it_loads_no_model_graph_or_database_library():
    code = "import sys, firmloop.policy.commands, firmloop.policy.gate, firmloop.policy.schedule; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"langgraph", "langchain_core", "openai", "psycopg", "sqlite3"} & set(loaded)
