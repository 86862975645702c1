"""One domain's graph for a LangGraph server, with the schemas from which Studio and other clients make forms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

from langchain_core.runnables import RunnableConfig
from pydantic import TypeAdapter

from firmloop.cases.commands import Start, act_schema
from firmloop.cases.people import Actor
from firmloop.cases.sessions import Status
from firmloop.graph.entry import CaseGraph
from firmloop.graph.invocations import Host
from firmloop.graph.wiring import build
from firmloop.loop.run import Run
from firmloop.loop.services import Services
from firmloop.policy.plan import Plan
from firmloop.server.starting import Starters
from firmloop.tools.adapter import Adapter

_TEXT = {"type": ["string", "null"]}
_MESSAGES = {
    "type": "array",
    "items": {
        "type": "object",
        "properties": {"type": {"enum": ["human", "ai"]}, "content": {"type": "string"}, "id": {"type": "string"}},
    },
}


@dataclass(kw_only=True)
class _Starting(Services):
    """Starts cases in one domain, but runs any: a thread stays whole if a client names the wrong graph for it."""

    default: str

    def adapter(self, domain: str | None) -> Adapter:
        return super().adapter(domain or self.default)


class ServedGraph(CaseGraph):
    """The schemas only describe. The loop validates, so that bad input is a refusal and not a failed run."""

    @property
    def _plan(self) -> Plan:
        return self.host.services.adapter(None).plan

    def get_input_jsonschema(self, config: RunnableConfig | None = None) -> dict[str, Any]:
        results, shared = _schemas(self._plan, ["task"], "validation")
        return self._object("input", {**results, "answer": act_schema()}, shared)

    def get_output_jsonschema(self, config: RunnableConfig | None = None) -> dict[str, Any]:
        results, shared = _schemas(self._plan, list(self._plan.schemas), "serialization")
        properties = {
            "status": {"type": "string", "enum": [str(status) for status in Status]},
            "reason": _TEXT,
            "refused": {**_TEXT, "description": "Why the last input or answer was not taken."},
            "decision": {"type": ["object", "null"], "description": "What the Policy last decided, and why."},
            "call": {"type": ["object", "null"], "description": "The last call of a tool: its inputs and outcome."},
            "results": {"type": "object", "properties": results},
            "seq": {"type": "integer", "description": "The last event that this reflects."},
        }
        return self._object("output", properties, shared)

    def get_context_jsonschema(self) -> None:
        """None, so that no form offers to name an actor."""

    def _object(self, title: str, properties: dict[str, Any], shared: dict[str, Any]) -> dict[str, Any]:
        messages = {"messages": _MESSAGES} if self._plan.converses else {}
        return {"title": f"{self._plan.name} {title}", "type": "object", "properties": properties | messages, **shared}


def served_graph(
    services: Services, domain: str | None, actor_of: Callable[[Any], Actor], starters: Starters
) -> ServedGraph:
    """`actor_of` says who the user is that the server has authenticated."""
    shared = {each.name: getattr(services, each.name) for each in fields(services)}
    starting = _Starting(**shared, default=services.adapter(domain).plan.name)

    def identify(configurable: Mapping[str, Any], context: Any) -> Actor:
        # The server sets this key. The rest of the config, and the context, are the client's.
        return actor_of(configurable.get("langgraph_auth_user"))

    def admit(run: Run) -> None:
        assert run.actor is not None
        for start in run.commands:
            if isinstance(start, Start):
                starters.check(start.domain or starting.default, run.actor, run.case_id)

    host = Host(starting, identify, admit, is_server=True)
    return ServedGraph.around(build(host), host)


def _schemas(
    plan: Plan, names: list[str], mode: Literal["validation", "serialization"]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Each Result's schema, and the definitions that they share."""
    schemas, shared = TypeAdapter.json_schemas((name, mode, plan.schemas[name]) for name in names)
    return {name: schemas[name, mode] for name in names}, shared
