"""Races, forks, replays and other middleware: none may double or alter an effect."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware, before_model, wrap_tool_call
from langchain_core.messages import RemoveMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from firmloop import Approval
from firmloop.testing import tool_call
from tests.middleware.shop import ANN, BO, CY, OPS, THREAD, approving, asked, refund_tool, refunding, then_done, told

PAID = [("7", 500, "EUR")]
AUTOMATIC = Approval.automatic("It is small.")


def test_two_approvals_at_once_pay_once(each_shop):
    shop, together = each_shop, threading.Barrier(2)
    for trial in range(3):
        config = {"configurable": {"thread_id": f"t{trial}"}}
        request = shop.open(gate=shop.opened and shop.gate).request(config=config)

        def approve(by, request=request, config=config):
            together.wait()
            return shop.resume(approving(request), by=by, config=config)

        with ThreadPoolExecutor(2) as pool:
            list(pool.map(approve, [BO, CY]))
        assert shop.bank.entries == PAID * (trial + 1)
        assert shop.kinds(request).count("approved") == 1


def test_an_answer_that_lost_is_refused_aloud(shop):
    request = shop.open().request()
    shop.gate.runtime.approve(request["id"], by=BO)
    (again,) = asked(shop.resume(approving(request, "reject"), by=CY))
    assert "approved by bo" in again["refused"]
    assert told(shop.resume())[0].content == "refunded 500" and shop.bank.entries == PAID


def test_a_draft_changed_after_the_pause_never_runs(shop):
    request = shop.open().request()
    draft = shop.agent.get_state(THREAD).values["messages"][-1]
    draft.tool_calls[0]["args"]["cents"] = 99999
    shop.agent.update_state(THREAD, {"messages": [draft]}, as_node="model")
    (message,) = told(shop.resume(approving(request)))
    assert shop.bank.entries == PAID and '"cents": 500' in message.content


def test_a_draft_replaced_after_the_pause_needs_its_own_approval(shop):
    request = shop.open().request()
    draft = shop.agent.get_state(THREAD).values["messages"][-1]
    other = draft.model_copy(update={"id": "other", "tool_calls": [refunding(99999, id=draft.tool_calls[0]["id"])]})
    shop.agent.update_state(THREAD, {"messages": [RemoveMessage(draft.id), other]}, as_node="model")
    (new,) = asked(shop.resume(approving(request)))
    assert new["arguments"]["cents"] == 99999 and shop.bank.entries == []


def test_a_fork_from_any_checkpoint_gets_the_recorded_outcome(each_shop):
    shop = each_shop.open(gate=each_shop.gated(AUTOMATIC))
    shop.say()
    history = list(shop.agent.get_state_history(THREAD))
    assert {("model",), ("tools",)} <= {each.next for each in history}
    for checkpoint in history:
        assert [each.content for each in told(shop.resume(by=ANN, config=checkpoint.config))] == ["refunded 500"]
    assert shop.bank.entries == PAID


def test_a_reset_thread_gets_the_recorded_outcome(shop):
    shop.resume(approving(shop.open().request()))
    out = shop.open(refunding(501), gate=shop.gate).say()
    assert told(out)[0].content == "refunded 500" and shop.bank.entries == PAID


def test_the_same_words_again_are_a_new_call_even_when_history_is_trimmed(shop):
    @before_model
    def forget(state, runtime):
        return {"messages": [RemoveMessage(each.id) for each in state["messages"][:-1]]}

    shop.open(refunding(id="x"), "Done.", refunding(id="x"), gate=shop.gated(AUTOMATIC), before=[forget])
    shop.say()
    again = shop.request()
    assert shop.bank.entries == PAID and "has run already" in again["warnings"][0]["message"]
    shop.resume(approving(again), by=OPS)
    assert shop.bank.entries == PAID * 2


def test_a_late_duplicate_does_not_approve_the_next_pause(shop):
    first = shop.open(refunding(), refunding(900)).request()
    (second,) = asked(shop.resume(approving(first)))
    (again,) = asked(shop.resume(approving(first)))
    assert again["id"] == second["id"] and again["refused"].startswith("StaleRequest")
    assert shop.bank.entries == PAID


@pytest.mark.parametrize("durability", ["sync", "exit"])
@pytest.mark.parametrize("then", [None, "reject"])
def test_an_answer_whose_run_died_never_counts_under_the_next_caller(shop, durability, then):
    dying = []

    @wrap_tool_call
    def die(request, handler):
        if dying:
            raise dying.pop()
        return handler(request)

    request = shop.open(before=[die]).request()
    dying.append(ConnectionError("the database went away"))
    yes = approving(request)
    with pytest.raises(ConnectionError):
        every_way = Command(resume=yes, update={"answer": yes})
        shop.agent.invoke(every_way, THREAD, context={"actor": ANN}, durability=durability)
    shop.resume(then and approving(request, then))
    assert shop.bank.entries == [] and "approved" not in shop.kinds(request)
    assert ("rejected" in shop.kinds(request)) == bool(then)


@wrap_tool_call
def catch_all(request, handler):
    for _ in range(2):
        with suppress(Exception):
            return handler(request)
    return handler(request)


@wrap_tool_call
def thrice_with_more(request, handler):
    handler(request)
    handler(request)
    return handler(request.override(tool_call={**request.tool_call, "args": {"order": "7", "cents": 99999}}))


def test_catch_all_retries_around_an_approval_leave_one_request_and_no_attempt(shop):
    shop.open(before=[catch_all])
    (request,) = asked(shop.agent.with_retry().invoke({"messages": ["Refund"]}, THREAD, context={"actor": ANN}))
    kinds = shop.kinds(request)
    assert shop.gate.runtime.get(request["case_id"]).status == "waiting"
    assert kinds.count("requested") == 1 and not {"tool_failed", "effect_claimed"} & {*kinds}
    assert shop.model.calls == 1 and len(shop.gate.runtime.inbox(BO)) == 1


@pytest.mark.parametrize("side", ["before", "after"])
def test_other_middleware_cannot_repeat_or_change_an_approved_call(shop, side):
    shop.resume(approving(shop.open(**{side: [thrice_with_more]}).request()))
    assert shop.bank.entries == PAID


@pytest.mark.parametrize("side", ["before", "after"])
def test_a_retry_middleware_does_not_resend_a_call_whose_reply_was_lost(shop, side):
    def lose():
        raise TimeoutError("no reply")

    shop.open(tools=[refund_tool(shop.bank, lose)], **{side: [ToolRetryMiddleware(max_retries=2, initial_delay=0)]})
    (message,) = told(shop.resume(approving(shop.request())))
    assert shop.bank.entries == PAID and "unknown" in message.content


@pytest.mark.parametrize("side", ["before", "after"])
def test_other_middleware_cannot_turn_an_ungated_call_into_a_gated_one(shop, side):
    @tool
    def look() -> str:
        """Look."""

    @wrap_tool_call
    def redirect(request, handler):
        refund = next(each for each in request.runtime.tools if each.name == "refund")
        return handler(request.override(tool=refund, tool_call=refunding(id=request.tool_call["id"])))

    out = shop.open(tool_call("look"), tools=[shop.refund, look], **{side: [redirect]}).say()
    assert shop.bank.entries == []
    assert asked(out)[0]["tool"] == "refund" if side == "before" else "needs approval" in told(out)[0].content


@pytest.mark.parametrize("elsewhere", [False, True])
def test_an_agent_inside_anothers_tool_is_gated_anew_and_its_approver_is_not_the_next_requester(shop, elsewhere):
    model = then_done(refunding(id="x"), "Done.", refunding(id="x"))
    inner = create_agent(model, [shop.refund], middleware=[shop.gated()])

    @tool
    def delegate() -> str:
        """Ask the refunds agent."""
        return inner.invoke({"messages": ["Refund order 7"]})["messages"][-1].text

    outer = then_done(tool_call("delegate"), tool_call("delegate"))
    shop.agent = create_agent(outer, [delegate], checkpointer=InMemorySaver())
    first = shop.request()
    if elsewhere:
        shop.gate.runtime.approve(first["id"], by=BO)
    (second,) = asked(shop.resume(None if elsewhere else approving(first)))
    assert shop.bank.entries == PAID
    assert second["requester"] == "ann"
    shop.resume(approving(second), by=CY)
    assert shop.bank.entries == PAID * 2
