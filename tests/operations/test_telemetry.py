import asyncio
import logging
from contextlib import closing, suppress
from datetime import timedelta
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.types import Command
from opentelemetry import trace
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from firmloop import Approval, Domain, FirmloopError, NotAuthorized, Retry, StoreError
from firmloop.ledger import database
from firmloop.operations.telemetry import Telemetry
from tests.operations.stores import finished, waiting
from tests.support.refunds import ANN, BO, Ticket, World

SECRET = "Zuzanna Quill"


@pytest.fixture
def seen():
    spans, reader, tracers = InMemorySpanExporter(), InMemoryMetricReader(), TracerProvider(shutdown_on_exit=False)
    tracers.add_span_processor(SimpleSpanProcessor(spans))

    def points(name):
        metrics = reader.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics
        return [point for metric in metrics if metric.name == name for point in metric.data.data_points]

    return SimpleNamespace(
        telemetry=Telemetry(tracers, MeterProvider([reader], shutdown_on_exit=False)),
        tracer=tracers.get_tracer("test"),
        spans=spans.get_finished_spans,
        points=points,
        text=lambda: (
            "".join(span.to_json() for span in spans.get_finished_spans()) + reader.get_metrics_data().to_json()
        ),
    )


def tree(spans):
    names = {span.context.span_id: span.name for span in spans}
    return {(span.parent and names[span.parent.span_id], span.name) for span in spans}


@pytest.mark.parametrize("way", ["sync", "async", "graph"])
def test_spans_nest_from_the_caller_through_the_run_and_the_tool_to_what_it_calls(world, seen, way):
    rt = world.runtime(world.domain(timeout=timedelta(seconds=30)), telemetry=seen.telemetry)
    world.on_pay = lambda: seen.tracer.start_span("bank").end()
    request = waiting(rt, "a").pending
    with seen.tracer.start_as_current_span("handler") as handler:
        if way == "graph":
            resume = Command(resume={"request": request.id, "action": "approve"})
            for _ in rt.graph.stream(resume, {"configurable": {"thread_id": "a"}}, context={"actor": BO}):
                assert trace.get_current_span() is handler
        else:
            rt.approve(request.id, BO) if way == "sync" else asyncio.run(rt.aapprove(request.id, BO))

    second = "firmloop resume" if way == "graph" else "firmloop approve"
    assert tree(seen.spans()) == {
        (None, "firmloop start"),
        *(("firmloop start", name) for name in ("lookup fetch_order", "generate draft", "validate check")),
        (None, "handler"),
        ("handler", second),
        *((second, name) for name in ("lookup fetch_order", "validate check", "effect pay")),
        ("effect pay", "bank"),
    }
    attributes = next(span.attributes for span in seen.spans() if span.name == second)
    assert (attributes["firmloop.case.id"], attributes["firmloop.status"]) == ("a", "completed")


def test_async_and_transactional_tools_get_spans(world, seen):
    domain = Domain("notes", task=Ticket, goal="saved")

    @domain.generate("note")
    async def write(task: Ticket) -> str:
        seen.tracer.start_span("model").end()
        return "note"

    @domain.effect("saved", approval=Approval.automatic("only a note"))
    def save(note: str, transaction) -> int:
        return transaction.execute("SELECT 7").fetchone()[0]

    assert waiting(world.runtime(domain, telemetry=seen.telemetry), "a").results["saved"].value == 7
    assert {("generate write", "model"), ("firmloop start", "effect save")} <= tree(seen.spans())


def test_metrics_and_the_log_count_what_was_committed(world, seen, caplog):
    caplog.set_level(logging.DEBUG, "firmloop.events")
    rt = world.runtime(telemetry=seen.telemetry)
    request = waiting(rt, "a").pending
    with pytest.raises(NotAuthorized):
        rt.approve(request.id, ANN)
    world.clock.advance(hours=1)
    rt.approve(request.id, BO)

    events = rt.events("a")
    counted = [
        point.attributes["firmloop.event"] for point in seen.points("firmloop.events") for _ in range(point.value)
    ]
    assert sorted(counted) == sorted(event.kind for event in events)
    assert [point.sum for point in seen.points("firmloop.case.duration")] == [3600]
    assert {point.attributes["firmloop.tool"]: point.count for point in seen.points("firmloop.tool.duration")} == {
        "fetch_order": 2,
        "draft": 1,
        "check": 2,
        "pay": 1,
    }
    refusals = [point.attributes.get("firmloop.refused") for point in seen.points("firmloop.run.duration")]
    assert sorted(refusals, key=str) == [None, None, "NotAuthorized"]
    assert [(each.case_id, each.seq, each.kind) for each in caplog.records] == [("a", e.seq, e.kind) for e in events]
    assert [each.kind for each in caplog.records if each.levelname == "WARNING"] == ["refused"]


def test_no_content_reaches_a_span_a_metric_or_the_log(world, seen, caplog):
    caplog.set_level(logging.DEBUG)
    rt = world.runtime(world.domain(generate={"retry": Retry(1)}), telemetry=seen.telemetry)

    def fail():
        raise ValueError(SECRET)

    rt.reject(waiting(rt, "rejected", message=SECRET).pending.id, BO, reason=SECRET)
    with suppress(FirmloopError):
        rt.edit("rejected", SECRET, SECRET, BO)
    rt.graph.invoke({"answer": {"action": SECRET}}, {"configurable": {"thread_id": "rejected"}}, context={"actor": BO})
    world.on_pay = fail
    finished(rt, "unknown", message=SECRET)
    world.on_draft = fail
    assert SECRET in waiting(rt, "failed", message=SECRET).reason

    errors = [
        span.name for span in seen.spans() if not span.status.is_ok and span.attributes["error.type"] == "ValueError"
    ]
    assert errors == ["effect pay", "generate draft"]
    assert "effect_unknown tool=pay" in caplog.text
    assert SECRET not in seen.text() + caplog.text + repr([vars(record) for record in caplog.records])


def test_an_outage_reports_no_password(own_postgres, seen, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    with closing(World(own_postgres.url)) as world:
        rt = world.runtime(telemetry=seen.telemetry)
        request = waiting(rt, "a").pending
        monkeypatch.setattr(database, "RETRY_SECONDS", 0.3)
        rt.ledger.database.pool.timeout = 0.2
        own_postgres.crash()
        with pytest.raises(StoreError) as raised:
            rt.approve(request.id, BO)
    assert seen.spans()[-1].attributes["error.type"] == "StoreError"
    assert urlsplit(own_postgres.url).password not in seen.text() + caplog.text + str(raised.value)


def test_tokens_are_counted_by_tool(world, seen):
    domain = Domain("notes", task=Ticket, goal="note")

    @domain.generate("note")
    def write(model) -> str:
        return model.invoke("Write a note.").text

    usage = {"input_tokens": 30, "output_tokens": 12, "total_tokens": 42}
    model = GenericFakeChatModel(messages=iter([AIMessage("A note.", usage_metadata=usage)]))
    waiting(world.runtime(domain, model=model, telemetry=seen.telemetry), "a")
    assert [(point.attributes["firmloop.tool"], point.value) for point in seen.points("firmloop.tokens")] == [
        ("write", 42)
    ]
