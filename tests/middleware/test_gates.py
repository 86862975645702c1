"""Validators, lookups, failures, and what tools take and return."""

import uuid
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Any

import pytest
from langchain.agents import AgentState
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolArg, InjectedToolCallId, Tool, ToolException, tool
from langgraph.prebuilt import InjectedState, InjectedStore, ToolRuntime
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command
from pydantic import AfterValidator, BaseModel, Field

from firmloop import Actor, Approval, Budget, DomainError, NotPerformed, Problem, Retry
from firmloop.middleware import Gate
from firmloop.testing import Clock, tool_call
from tests.middleware.shop import ANN, BO, FINANCE, OPS, THREAD, approving, asked, refund_tool, refunding, told

AUTOMATIC = Approval.automatic("It is small.")


def within_paid(cents: int, paid: int):
    return [Problem("more than was paid", path="cents")] if cents > paid else []


def raising(*errors):
    left = list(errors)

    def after():
        if left:
            raise left.pop(0)

    return after


@pytest.mark.parametrize(
    ("cents", "said"), [("lots", "refund.cents"), (float("nan"), "nan"), (2000, "cents: more than was paid")]
)
def test_bad_arguments_go_back_to_the_model_and_nobody_is_asked(shop, cents, said):
    gate = shop.gated(Gate(FINANCE, lookups={"paid": lambda order: 1000}, validate=within_paid))
    out = shop.open({**refunding(), "args": {"order": "7", "cents": cents}}, refunding(), gate=gate).say()
    assert told(out)[0].status == "error" and said in told(out)[0].content
    assert [each.arguments["cents"] for each in gate.runtime.inbox(BO)] == [500]


def test_a_world_that_changed_voids_the_approval(each_shop):
    shop, paid = each_shop, {"7": 1000}
    gate = Gate(FINANCE, lookups={"paid": lambda order: paid[order]}, validate=within_paid)
    request = shop.open(gate=shop.gated(gate)).request()
    paid["7"] = 900
    (again,) = asked(shop.resume(approving(request)))
    assert again["changes"] == [{"path": "paid", "before": 1000, "after": 900}]
    paid["7"] = 100
    (message,) = told(shop.resume(approving(again)))
    assert "more than was paid" in message.content and shop.bank.entries == []


def test_a_lookup_that_no_rule_reads_is_still_in_the_snapshot(shop):
    status = ["open"]

    @tool
    async def order_status(order: str) -> str:
        """Read an order's status."""
        return status[0]

    request = shop.open(gate=shop.gated(Gate(FINANCE, lookups={"status": order_status}))).request()
    status[0] = "disputed"
    assert asked(shop.resume(approving(request)))[0]["id"] != request["id"] and shop.bank.entries == []


def test_rules_take_arguments_by_name_and_type(shop):
    def approval(cents: Decimal, requester: str):
        return AUTOMATIC if cents.compare(100) < 0 and requester == "ann" else FINANCE

    gate = Gate(approval, preview=lambda arguments, call: f"{call.tool} {arguments['cents']}", cost=lambda cents: cents)
    out = shop.open(
        refunding(5), refunding(5000), refunding(500), gate=shop.gated(gate, budget=Budget(spend=999))
    ).say()
    assert shop.bank.entries == [("7", 5, "EUR")] and "blocked" in told(out)[1].content
    assert asked(out)[0]["preview"] == "refund 500"


def test_a_rule_that_names_no_argument_stops_the_call(shop):
    (message,) = told(shop.open(gate=shop.gated(Gate(AUTOMATIC, validate=lambda amount: []))).say())
    assert "takes amount" in message.content and shop.bank.entries == []


def test_an_unknown_outcome_is_told_as_such_and_the_model_cannot_repeat_it(each_shop):
    shop = each_shop
    tools = [refund_tool(shop.bank, raising(TimeoutError("no reply")))]
    out = shop.open(refunding(), refunding(), refunding(501), tools=tools, gate=shop.gated(AUTOMATIC)).say()
    unknown, repeat = told(out)
    assert "may have happened" in unknown.content and "no reply" in unknown.content and unknown.status == "error"
    assert "must be settled first" in repeat.content
    (altered,) = asked(out)
    assert altered["audience"]["roles"] == ["operator"] and "unknown" in altered["warnings"][0]["message"]
    assert len(shop.bank.entries) == 1
    assert [each.kind for each in shop.gate.runtime.inbox(OPS)] == ["resolution", "approval"]


@pytest.mark.parametrize("handled", [True, False])
def test_a_tool_error_is_never_a_success(shop, handled):
    refund = refund_tool(shop.bank, raising(ToolException("declined")))
    refund.handle_tool_error = handled
    request = shop.open(tools=[refund]).request()
    (message,) = told(shop.resume(approving(request)))
    assert message.status == "error" and "declined" in message.content
    assert "effect_unknown" in shop.kinds(request) and "effect_succeeded" not in shop.kinds(request)


def test_reconcile_settles_a_doubt_before_the_model_hears_of_it(shop):
    gate = shop.gated(Gate(AUTOMATIC, reconcile=lambda order: f"found a refund of {order}"))
    out = shop.open(tools=[refund_tool(shop.bank, raising(TimeoutError()))], gate=gate).say()
    assert told(out)[0].content == "found a refund of 7" and len(shop.bank.entries) == 1


def test_reconcile_gets_the_arguments_and_nothing_of_how_they_are_stored(shop):
    gate = shop.gated(Gate(AUTOMATIC, reconcile=lambda **given: " ".join(sorted(given))))
    out = shop.open(tools=[refund_tool(shop.bank, raising(TimeoutError()))], gate=gate).say()
    assert told(out)[0].content == "case_id cents currency key order"


def test_a_call_that_was_not_performed_pauses_until_its_retry(shop):
    clock, gate = Clock(), Gate(AUTOMATIC, retry=Retry(2, timedelta(minutes=1)))
    tools = [refund_tool(shop.bank, raising(NotPerformed("busy"), NotPerformed("closed")))]
    waiting = shop.open(tools=tools, gate=shop.gated(gate, clock=clock)).request()
    assert waiting["kind"] == "wait" and "busy" in waiting["reason"]
    clock.advance(minutes=2)
    assert told(shop.resume())[0].content == "refund did not run. It failed: refund failed: closed"


def test_a_default_that_is_new_each_time_stays_what_was_shown(shop):
    class Refund(BaseModel):
        cents: Decimal
        reference: uuid.UUID = Field(default_factory=uuid.uuid4)

    @tool(args_schema=Refund)
    def refund(cents, reference):
        """Refund."""
        shop.bank.add(repr(cents), str(reference))

    request = shop.open(tool_call("refund", cents="1.10"), tools=[refund]).request()
    shop.resume(approving(request))
    assert shop.bank.entries == [("Decimal('1.10')", request["arguments"]["reference"])]


def test_a_value_that_the_schema_changes_is_shown_as_the_function_gets_it(shop):
    @tool
    def refund(order: str, cents: Annotated[int, AfterValidator(lambda euros: euros * 100)]):
        """Refund."""
        shop.bank.add(cents)

    request = shop.open(tools=[refund]).request()
    shop.resume(approving(request))
    assert request["arguments"]["cents"] == 50000 and shop.bank.entries == [(50000,)]


def test_a_single_input_tool_works(shop):
    refund = Tool("refund", lambda text: f"refunded {text}", "Refund.")
    out = shop.open(tool_call("refund", __arg1="7"), tools=[refund], gate=shop.gated(AUTOMATIC)).say()
    assert told(out)[0].content == "refunded 7"


@dataclass
class Context:
    actor: Actor
    account: str


class Cart(AgentState):
    item: str
    refunded: bool


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_tool_gets_the_context_and_state_that_were_shown_and_its_command_is_applied(shop, elsewhere):
    @tool
    def refund(
        runtime: ToolRuntime[Context, Cart], item: Annotated[str, InjectedState("item")], config: RunnableConfig
    ):
        """Refund."""
        shop.bank.add(runtime.context.account, item, config["configurable"]["tenant"])
        return Command(update={"refunded": True, "messages": [ToolMessage("ok", tool_call_id=runtime.tool_call_id)]})

    gate = shop.gated(Gate(FINANCE, reads=["context.account", "config.tenant"]), tools=[refund])
    shop.open(tool_call("refund", item="car"), tools=[refund], gate=gate, context_schema=Context, state_schema=Cart)
    config = {"configurable": {"thread_id": "t", "tenant": "eu"}}
    (request,) = asked(
        shop.agent.invoke({"messages": ["Refund"], "item": "lamp"}, config, context=Context(ANN, "ann's"))
    )
    shown = {"config": {"tenant": "eu"}, "context": {"account": "ann's"}, "state": {"item": "lamp"}}
    assert request["arguments"] == {"$runtime": shown}

    if elsewhere:
        gate.runtime.approve(request["id"], by=BO)
    changed = Command(resume=approving(request), update={"item": "sofa"})
    out = shop.agent.invoke(changed, THREAD, context=Context(BO, "bo's"))
    assert shop.bank.entries == [("ann's", "lamp", "eu")]
    assert out["refunded"] and [each.content for each in told(out)] == ["ok"]


def test_a_tool_that_takes_the_whole_state_sees_only_what_was_shown(shop):
    @tool
    def refund(state: Annotated[Cart, InjectedState]):
        """Refund."""
        shop.bank.add(state)

    gate = shop.gated(Gate(AUTOMATIC, reads="state.item"))
    shop.open(tool_call("refund"), tools=[refund], gate=gate, state_schema=Cart)
    shop.agent.invoke({"messages": ["Refund"], "item": "lamp"}, THREAD, context={"actor": ANN})
    assert shop.bank.entries == [({"item": "lamp"},)]


def test_a_tool_with_the_store_waits_for_the_agent_and_keeps_its_artifact(shop):
    @tool(response_format="content_and_artifact")
    def refund(store: Annotated[Any, InjectedStore()], call: Annotated[str, InjectedToolCallId]):
        """Refund."""
        store.put(("refunds",), call, {"paid": True})
        return "ok", {"receipt": 1}

    memory, gate = InMemoryStore(), shop.gated(tools=[refund])
    request = shop.open({**tool_call("refund"), "id": "x"}, tools=[refund], gate=gate, store=memory).request()
    paused = shop.agent.get_state(THREAD).config
    assert gate.runtime.approve(request["id"], by=BO).status == "waiting"
    assert told(shop.resume())[0].artifact == told(shop.resume(config=paused))[0].artifact == {"receipt": 1}
    assert memory.get(("refunds",), "x").value == {"paid": True}


@pytest.mark.parametrize(
    ("hint", "said"),
    [
        (ToolRuntime, "reads="),
        (Annotated[dict, InjectedState], "reads="),
        (RunnableConfig, "reads="),
        (Annotated[str, InjectedToolArg], "InjectedToolArg"),
    ],
)
def test_a_tool_that_could_read_what_was_not_shown_is_refused(shop, hint, said):
    @tool
    def refund(hidden: hint):
        """Refund."""
        shop.bank.add()

    with pytest.raises(DomainError, match=said):
        shop.open(tool_call("refund"), tools=[refund], gate=shop.gated(AUTOMATIC)).say()
    assert shop.bank.entries == []
