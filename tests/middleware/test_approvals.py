import asyncio
import subprocess
import sys
from dataclasses import dataclass
from datetime import timedelta
from types import SimpleNamespace

import pytest
from langchain.agents import create_agent
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tools import tool
from langgraph.types import Command
from langgraph_sdk import Auth

from firmloop import Actor, Approval, DomainError, NotAuthorized, Runtime, StaleRequest
from firmloop.middleware import Gate
from firmloop.testing import Clock, tool_call
from tests.middleware.shop import ANN, BO, CY, FINANCE, THREAD, approving, asked, refunding, then_done, told


def test_a_gated_tool_runs_after_approval_with_the_arguments_that_were_shown(each_shop):
    shop = each_shop.open(refunding("500"))
    request = shop.request()
    assert (request["tool"], request["arguments"]) == ("refund", {"order": "7", "cents": 500, "currency": "EUR"})
    assert [each.id for each in shop.gate.runtime.inbox(BO)] == [request["id"]]
    assert shop.bank.entries == []

    out = shop.resume(approving(request))
    assert shop.bank.entries == [("7", 500, "EUR")]
    assert [(each.content, each.status) for each in told(out)] == [("refunded 500", "success")]
    assert out.keys() == {"messages"} and out["messages"][-1].content == "Done."
    assert told(out)[0].response_metadata["firmloop_case"] == request["case_id"]
    actors = {event.kind: event.actor for event in shop.gate.runtime.events(request["case_id"])}
    assert (actors["started"], actors["approved"]) == ("ann", "bo")


def test_an_async_tool_runs_on_the_agents_own_event_loop(each_shop):
    shop, loops = each_shop, []

    @tool
    async def refund(order: str, cents: int) -> str:
        """Refund an order."""
        loops.append(asyncio.get_running_loop())
        return "refunded"

    async def converse():
        (request,) = asked(await shop.agent.ainvoke({"messages": ["Refund"]}, THREAD, context={"actor": ANN}))
        out = await shop.agent.ainvoke(Command(resume=approving(request)), THREAD, context={"actor": BO})
        assert loops == [asyncio.get_running_loop()]
        return told(out)

    shop.open(tools=[refund])
    assert [each.content for each in asyncio.run(converse())] == ["refunded"]


def test_other_tools_are_left_alone(shop):
    @tool
    def look() -> str:
        """Look."""
        return "seen"

    out = shop.open(tool_call("look"), tools=[shop.refund, look]).say()
    assert [each.content for each in told(out)] == ["seen"]
    assert shop.gate.runtime.cases() == []


def test_parallel_calls_are_answered_one_by_one(each_shop):
    shop = each_shop.open([refunding(1), refunding(2), refunding(3)])
    one, two, three = sorted(asked(shop.say()), key=lambda each: each["arguments"]["cents"])

    waiting = asked(shop.resume([approving(two)]))
    assert {(each["id"], each["refused"]) for each in waiting} == {(one["id"], None), (three["id"], None)}
    assert shop.bank.entries == [("7", 2, "EUR")]

    late = asked(shop.resume([approving(two, "reject")], by=CY))
    assert ["approved by bo" in each["refused"] for each in late] == [True, True]

    out = shop.resume([approving(one, "reject"), approving(three)])
    assert [each.status for each in told(out)] == ["error", "success", "success"]
    assert shop.bank.entries == [("7", 2, "EUR"), ("7", 3, "EUR")]


def test_a_model_that_reuses_a_call_id_needs_a_new_approval(shop):
    first = shop.open(refunding(id="call_0"), refunding(id="call_0")).request()
    (second,) = asked(shop.resume(approving(first)))
    assert second["case_id"] != first["case_id"] and second["refused"] is None
    assert len(shop.bank.entries) == 1
    shop.resume(approving(second))
    assert len(shop.bank.entries) == 2


def test_two_calls_with_one_id_are_both_refused(shop):
    out = shop.open([refunding(1, id="x"), refunding(2, id="x")], gate=shop.gated(Approval.automatic("small"))).say()
    assert ["shares its id" in each.content for each in told(out)] == [True, True]
    assert shop.bank.entries == []


def test_threads_do_not_share_cases(shop):
    shop.open(refunding(id="x"), refunding(id="x"))
    assert shop.request()["id"] != shop.request(config={"configurable": {"thread_id": "other"}})["id"]


@pytest.mark.parametrize("by", [ANN, Actor("ANN", {"finance"})])
def test_the_requester_cannot_approve(shop, by):
    request = shop.open().request()
    (again,) = asked(shop.resume(approving(request), by=by))
    assert again["id"] == request["id"] and again["refused"].startswith("NotAuthorized")
    assert shop.bank.entries == [] and "refused" in shop.kinds(request)


def test_a_call_made_in_an_approvers_run_is_still_the_requesters(shop):
    (second,) = asked(shop.resume(approving(shop.open(refunding(1), refunding(2)).request())))
    assert second["requester"] == "ann"


def test_a_requester_cannot_shed_their_name_by_writing_to_the_state(shop):
    request = shop.open(refunding(1), refunding(2)).request()
    seal = shop.agent.get_state(THREAD).values["firmloop_requester"]
    forged = Command(resume=approving(request), update={"firmloop_requester": ["zed", seal[1]]})
    with pytest.raises(NotAuthorized, match="requester"):
        shop.agent.invoke(forged, THREAD, context={"actor": BO})
    assert shop.gate.runtime.inbox(BO) == []


def test_a_run_with_no_actor_is_refused_before_the_model_is_asked(shop):
    with pytest.raises(NotAuthorized, match="context="):
        shop.open().agent.invoke({"messages": ["Refund"]}, THREAD)
    assert shop.model.calls == 0


def test_a_run_with_no_thread_is_refused(shop):
    agent = create_agent(then_done(), [shop.refund], middleware=[shop.gated()])
    with pytest.raises(DomainError, match="thread_id"):
        agent.invoke({"messages": ["Refund"]}, context={"actor": ANN})


def test_a_context_schema_can_carry_the_actor(shop):
    @dataclass
    class Context:
        actor: Actor

    shop.resume(approving(shop.open(context_schema=Context).request()))
    assert len(shop.bank.entries) == 1


def on_server(user):
    return {"configurable": {"thread_id": "t", "graph_id": "agent", "langgraph_auth_user": user}}


def test_a_server_believes_its_authentication_and_not_the_context(shop):
    request = shop.open().request(by=CY, config=on_server(SimpleNamespace(identity="ann")))
    assert request["requester"] == "ann"
    (again,) = asked(shop.resume(approving(request), config=on_server(SimpleNamespace(identity="ann"))))
    assert again["refused"].startswith("NotAuthorized") and shop.bank.entries == []
    shop.resume(approving(request), by=ANN, config=on_server(SimpleNamespace(identity="bo", permissions=["finance"])))
    assert len(shop.bank.entries) == 1


@pytest.mark.parametrize("user", [None, Auth.types.StudioUser("studio", True)])
def test_a_server_with_nobody_signed_in_is_refused(shop, user):
    with pytest.raises(NotAuthorized, match="signed in"):
        shop.open().say(config=on_server(user))


@pytest.mark.parametrize("bad", ["yes", True, {}, {"action": "approve"}, {"decisions": [{"type": "maybe"}]}])
def test_a_bad_answer_approves_nothing_and_a_good_one_still_works(shop, bad):
    request = shop.open().request()
    (again,) = asked(shop.resume(bad))
    assert again["refused"].startswith("InvalidAnswer") and shop.bank.entries == []
    shop.resume(approving(request))
    assert len(shop.bank.entries) == 1


def test_an_answer_to_a_thread_that_has_ended_is_refused_aloud(shop, caplog):
    request = shop.open().request()
    shop.resume(approving(request))
    with pytest.raises(StaleRequest, match="has ended"):
        shop.resume(approving(request, "reject"), by=CY)
    with pytest.raises(StaleRequest, match="has ended"):
        asyncio.run(shop.agent.ainvoke(Command(resume=approving(request, "reject")), THREAD, context={"actor": CY}))
    assert shop.resume("Not for the gate")["messages"][-1].content == "Done."
    assert "callback" not in caplog.text


def test_a_fault_in_a_callback_is_still_logged(shop, caplog, monkeypatch):
    class Careless(BaseCallbackHandler):
        def on_chain_start(self, *_, **__):
            raise StaleRequest("Mine.")

    request = shop.open().request(config={**THREAD, "callbacks": [Careless()]})
    shop.resume(approving(request))
    monkeypatch.setattr("firmloop.integration.runs.is_known_case", lambda thread, case_id: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        shop.resume(approving(request))
    assert "Error in Careless.on_chain_start" in caplog.text and "Error in _Listener.on_chain_end" in caplog.text


def test_two_streams_read_in_turns_keep_their_own_answers(shop):
    request = shop.open().request()
    anns = shop.agent.stream(Command(resume=approving(request)), THREAD, context={"actor": ANN}, stream_mode="values")
    next(anns)
    assert asked(shop.resume(by=BO))[0]["id"] == request["id"]
    list(anns)
    assert shop.bank.entries == [] and "refused" in shop.kinds(request)


def test_an_answer_counts_in_a_stream_of_events(shop):
    answer = Command(resume=approving(shop.open().request()))

    async def read():
        return [event async for event in shop.agent.astream_events(answer, THREAD, context={"actor": BO})]

    assert asyncio.run(read()) and len(shop.bank.entries) == 1


def test_a_quorum_waits_for_everyone(shop):
    request = shop.open(gate=shop.gated(Approval(role="finance", quorum=2))).request()
    assert asked(shop.resume(approving(request)))[0]["approvers"] == ["bo"] and shop.bank.entries == []
    shop.resume(approving(request), by=CY)
    assert len(shop.bank.entries) == 1


@pytest.mark.parametrize(
    ("action", "said"),
    [("reject", "It was rejected: too much"), ("request_changes", "asked for: too much"), ("cancel", "too much")],
)
def test_a_no_reaches_the_model_with_its_reason(shop, action, said):
    request = shop.open().request()
    (message,) = told(shop.resume(approving(request, action, reason="too much"), by=ANN if action == "cancel" else BO))
    assert message.status == "error" and message.content.startswith("refund did not run") and said in message.content
    assert shop.model.prompts[-1][-1].content == message.content and shop.bank.entries == []


def test_an_expired_approval_refuses_its_answer_and_reaches_the_model(shop):
    clock = Clock()
    request = shop.open(gate=shop.gated(Approval(role="finance", expires=timedelta(days=1)), clock=clock)).request()
    clock.advance(days=2)
    assert asked(shop.resume(approving(request)))[0]["refused"].startswith("StaleRequest")
    (message,) = told(shop.resume())
    assert "expired" in message.content and shop.bank.entries == []


def test_an_edit_is_checked_and_approved_afresh_and_the_model_is_told(shop):
    request = shop.open().request()
    (form,) = asked(shop.resume(approving(request, "edit", value={"order": "7", "cents": "lots"}, reason="less")))
    assert form["type"] == "FORM"
    (edited,) = asked(shop.resume(approving(form, "answer", value={"order": "7", "cents": 200})))
    assert edited["arguments"] == {"order": "7", "cents": 200, "currency": "EUR"}
    assert asked(shop.resume(approving(edited)))[0]["refused"].startswith("NotAuthorized")
    (message,) = told(shop.resume(approving(edited), by=CY))
    assert shop.bank.entries == [("7", 200, "EUR")] and '"cents": 200' in message.content


def test_a_new_message_withdraws_the_open_request(each_shop):
    shop = each_shop.open()
    request = shop.request()
    shop.say("Yes, but only the lamp")
    assert shop.gate.runtime.inbox(BO) == [] and shop.bank.entries == []
    assert shop.gate.runtime.get(request["case_id"]).status == "cancelled"


@pytest.mark.parametrize("knows_tools", [True, False])
def test_an_answer_through_another_runtime_is_picked_up_on_resuming(each_shop, knows_tools):
    shop = each_shop.open()
    request = shop.request()
    with Runtime(*shop.gated(tools=[shop.refund] if knows_tools else None).domains, store=shop.store) as other:
        case = other.approve(request["id"], by=BO)
    assert (case.status, len(shop.bank.entries)) == (("completed", 1) if knows_tools else ("waiting", 0))
    assert [each.content for each in told(shop.resume(by=ANN))] == ["refunded 500"]
    assert len(shop.bank.entries) == 1


def test_an_edit_made_where_the_tool_is_missing_is_checked_on_resuming(shop):
    request = shop.open().request()
    case = shop.gate.runtime.edit(request["case_id"], "arguments", {"order": "7", "cents": "200"}, by=BO)
    assert case.pending is None and "agent is resumed" in case.reason
    assert asked(shop.resume(by=ANN))[0]["arguments"] == {"order": "7", "cents": 200, "currency": "EUR"}


def test_a_misspelt_gate_is_an_error_and_nothing_runs(shop):
    with pytest.raises(DomainError, match="Did you mean refund"):
        shop.open(gate=shop.gated({"refnud": FINANCE})).say()
    assert shop.bank.entries == []
    with pytest.raises(DomainError, match="Did you mean refund"):
        shop.gated({"Refund": FINANCE}, tools=[shop.refund])


@pytest.mark.parametrize("gates", [dict, lambda: {"refund": True}, lambda: {"refund": Gate(FINANCE, reads="x")}])
def test_a_malformed_gate_is_an_error(shop, gates):
    with pytest.raises(DomainError):
        shop.gated(gates())


def test_without_the_extra_the_error_names_its_install_command():
    code = "import sys; sys.modules['langchain'] = None\nfrom firmloop import FirmloopMiddleware"
    assert (
        "pip install 'firmloop[agents]'"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )
