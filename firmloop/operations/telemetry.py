"""OpenTelemetry spans and metrics, and a log of events. They carry names and numbers, never content.

An exception is reported by its type alone, because its message may quote a Result or a store's address.
"""

import inspect
import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from typing import Any

from opentelemetry import metrics, trace

from firmloop.cases.commands import Act, Start
from firmloop.cases.events import CaseEvent, Kind
from firmloop.cases.events.base import ToolEvent
from firmloop.cases.events.calls import Recovered
from firmloop.cases.events.effects import PolicyBlocked
from firmloop.cases.events.lifecycle import Stopped
from firmloop.cases.events.requests import Answered
from firmloop.cases.events.results import Closed
from firmloop.cases.sessions import CaseState
from firmloop.cases.time import SECOND
from firmloop.loop.services import ObservedRun

_log = logging.getLogger("firmloop.events")
_log.addHandler(logging.NullHandler())  # Or a program with no logging set up would print each warning.

_ERRORS = (Kind.TOOL_FAILED, Kind.EFFECT_FAILED, Kind.EFFECT_UNKNOWN, Kind.STILL_UNKNOWN, Kind.POLICY_BLOCKED)
_STOPS = (Kind.BLOCKED, Kind.FAILED, Kind.EXPIRED, Kind.RECOVERED, Kind.REFUSED, Kind.LATE_ANSWER)
_ROUTINE = (Kind.LOOKED_UP, Kind.VALIDATED, Kind.TOOL_CALLED, Kind.ACCEPTED, Kind.CLOSED, Kind.PROPOSED, Kind.WAITING)
_ENDINGS = (Kind.COMPLETED, Kind.WOUND_UP, Kind.CASE_REJECTED)
_LEVELS: dict[str, int] = {
    **dict.fromkeys(_ROUTINE, logging.DEBUG),
    **dict.fromkeys(_ERRORS + _STOPS, logging.WARNING),
    Kind.CONTRADICTED: logging.ERROR,
}
_CALL_SECONDS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)
_CASE_SECONDS = (1, 10, 60, 600, 3600, 4 * 3600, 86400, 3 * 86400, 7 * 86400, 30 * 86400)


class Telemetry:
    """Reports to the global providers unless it is given others. Until an SDK is set up, those do nothing."""

    def __init__(
        self, tracers: trace.TracerProvider | None = None, meters: metrics.MeterProvider | None = None
    ) -> None:
        self._tracer = trace.get_tracer("firmloop", tracer_provider=tracers)
        meter = metrics.get_meter("firmloop", meter_provider=meters)

        def seconds(name: str, description: str, buckets: Sequence[float]) -> metrics.Histogram:
            return meter.create_histogram(name, "s", description, explicit_bucket_boundaries_advisory=buckets)

        self._events = meter.create_counter("firmloop.events", "{event}", "Events that were committed.")
        self._tokens = meter.create_counter("firmloop.tokens", "{token}", "Tokens that models reported.")
        self._runs = seconds("firmloop.run.duration", "From a call to the case's next pause.", _CALL_SECONDS)
        self._tools = seconds("firmloop.tool.duration", "One call of a domain's function.", _CALL_SECONDS)
        self._cases = seconds("firmloop.case.duration", "From the start of a case to its end.", _CASE_SECONDS)
        self._spans: dict[ObservedRun, trace.Span] = {}

    def committed(self, case: CaseState, events: Sequence[CaseEvent]) -> None:
        domain = case.workflow.domain
        for event in events:
            names = _names(event)
            self._events.add(1, _labels(domain, *names.items(), ("event", event.kind)))
            if event.tokens:
                self._tokens.add(event.tokens, _labels(domain, *names.items()))
            if event.kind in _ENDINGS:
                lasted = max(event.at - case.workflow.started_at, 0) / SECOND
                self._cases.record(lasted, _labels(domain, ("status", case.workflow.shown_status)))
            if _log.isEnabledFor(level := _LEVELS.get(event.kind, logging.INFO)):
                fields = {"case_id": case.id, "domain": domain, "seq": event.seq, "kind": str(event.kind)}
                what = " ".join([event.kind, *(f"{name}={value}" for name, value in names.items())])
                _log.log(level, "Case %s, event %d: %s", case.id, event.seq, what, extra=fields | names)

    @contextmanager
    def run(self, run: ObservedRun) -> Iterator[None]:
        """The span is never made current: a stream yields to its caller in the middle of a run."""
        labels = {"firmloop.action": _action(run)}
        with self._measured(f"firmloop {_action(run)}", self._runs, run, labels, None) as span:
            self._spans[run] = span
            try:
                yield
            finally:
                del self._spans[run]
                if run.case.seq:
                    workflow = run.case.workflow
                    labels |= {"firmloop.domain": workflow.domain, "firmloop.status": str(workflow.shown_status)}
                if run.refusal is not None:
                    labels["firmloop.refused"] = type(run.refusal).__name__

    def tool(self, run: ObservedRun, tool: str, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function within a span, which is current so that a model's or an HTTP client's spans nest in it."""
        step, parent = run.plan.steps.get(tool), self._spans.get(run)
        kind = step.kind if step else "choose"
        labels = {"firmloop.domain": run.plan.name, "firmloop.tool": tool, "firmloop.tool.kind": kind}

        def measured() -> AbstractContextManager[trace.Span]:
            return self._measured(f"{kind} {tool}", self._tools, run, labels, parent)

        def call(**arguments: Any) -> Any:
            with measured() as span, _current(span):
                return function(**arguments)

        async def acall() -> Any:
            with measured() as span, _current(span):
                return await function()

        return acall if inspect.iscoroutinefunction(function) else call

    @contextmanager
    def _measured(
        self,
        name: str,
        histogram: metrics.Histogram,
        run: ObservedRun,
        labels: dict[str, str],
        parent: trace.Span | None,
    ) -> Iterator[trace.Span]:
        context = None if parent is None else trace.set_span_in_context(parent)
        span, began = self._tracer.start_span(name, context), time.perf_counter()
        try:
            yield span
        except GeneratorExit:  # A caller stopped reading a stream, which is no error.
            raise
        except BaseException as error:
            labels["error.type"] = type(error).__name__
            span.set_status(trace.StatusCode.ERROR)
            raise
        finally:
            histogram.record(time.perf_counter() - began, labels)
            if span.is_recording():
                span.set_attributes({**labels, "firmloop.case.id": run.case_id, "firmloop.case.seq": run.case.seq})
                span.end()


_WITH_TOOL = (ToolEvent, Closed, Answered, PolicyBlocked, Recovered)
_WITH_CAUSE = (Stopped, PolicyBlocked)


@lru_cache(maxsize=1024)
def _labels(domain: str, *others: tuple[str, str]) -> Mapping[str, str]:
    return {f"firmloop.{name}": str(value) for name, value in [("domain", domain), *others]}


def _names(event: CaseEvent) -> dict[str, str]:
    """Return the tool and the cause of an event, as far as it has them."""
    names = {"tool": event.tool} if isinstance(event, _WITH_TOOL) and event.tool else {}
    return names | {"cause": event.cause} if isinstance(event, _WITH_CAUSE) else names


def _current(span: trace.Span) -> AbstractContextManager[Any]:
    if span is trace.INVALID_SPAN:
        return nullcontext()
    return trace.use_span(span, record_exception=False, set_status_on_exception=False)


def _action(run: ObservedRun) -> str:
    """From a fixed set of words: what a client sent is not read until the run has begun."""
    if not run.commands:
        return "wake"
    command = run.commands[-1]
    return "start" if isinstance(command, Start) else command.action if isinstance(command, Act) else "resume"
