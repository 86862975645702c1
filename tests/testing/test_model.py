"""The scripted model behaves as a chat model does, and the clock as a clock."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import reduce
from operator import add
from zoneinfo import ZoneInfo

import pytest
from langchain_core.messages import AIMessage
from pydantic import ValidationError

from firmloop import DomainError
from firmloop.testing import Clock, ScriptedModel, ScriptExhausted, tool_call
from tests.support.refunds import Order, Refund


def test_replies_come_in_turn_and_each_call_is_counted():
    model = ScriptedModel("one", lambda messages: messages[-1].text.upper(), TimeoutError("slow"))
    assert [model.invoke("a").text, asyncio.run(model.ainvoke("b")).text] == ["one", "B"]
    with pytest.raises(TimeoutError):
        model.invoke("c")
    with pytest.raises(ScriptExhausted, match="call 4"):
        model.invoke("d")
    assert (model.calls, [prompt[0].text for prompt in model.prompts]) == (4, ["a", "b", "c", "d"])


def test_structured_output_goes_through_the_schema():
    model = ScriptedModel(Refund(cents=5), {"cents": "6"}, {"cents": "many"}, "I would rather not")
    structured = model.with_structured_output(Refund, method="json_schema", strict=True)
    assert [structured.invoke("x"), structured.invoke("x")] == [Refund(cents=5), Refund(cents=6)]
    with pytest.raises(ValidationError):
        structured.invoke("x")
    assert structured.invoke("x") is None
    assert ScriptedModel(Refund(cents=5)).invoke("x").text == '{"cents": 5}'


def test_tool_calls_get_distinct_ids():
    model = ScriptedModel([tool_call("Refund", cents=1), tool_call("Order")], repeat=True)
    bound = model.bind_tools([Refund, Order])
    calls = bound.invoke("x").tool_calls + bound.invoke("x").tool_calls
    assert [(call["name"], call["args"]) for call in calls] == [("Refund", {"cents": 1}), ("Order", {})] * 2
    assert len({call["id"] for call in calls}) == 4


def test_a_stream_adds_up_to_the_reply_and_its_usage():
    usage = {"input_tokens": 90, "output_tokens": 10, "total_tokens": 100}
    model = ScriptedModel(" so it\ngoes ", AIMessage("x", usage_metadata=usage), Refund(cents=5))
    chunks = list(model.stream("say two"))
    whole = reduce(add, chunks)
    assert len(chunks) > 3 and (whole.text, whole.usage_metadata["total_tokens"]) == (" so it\ngoes ", 5)
    assert model.invoke("x").usage_metadata == usage
    assert list(model.with_structured_output(Refund).stream("x"))[-1] == Refund(cents=5)


def test_threads_never_get_the_same_reply():
    model = ScriptedModel(*map(str, range(50)))
    with ThreadPoolExecutor(8) as threads:
        assert sorted(threads.map(lambda _: int(model.invoke("x").text), range(50))) == list(range(50))


def test_the_clock_moves_by_elapsed_time_and_refuses_a_naive_one():
    clock = Clock(datetime(2030, 3, 30, 12, tzinfo=ZoneInfo("Europe/Paris")))
    before = clock().astimezone(UTC)
    assert clock.advance(timedelta(hours=12), hours=12).astimezone(UTC) - before == timedelta(days=1)
    with pytest.raises(DomainError, match="aware"):
        Clock(datetime(2030, 1, 1))  # noqa: DTZ001
