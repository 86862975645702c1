"""The LangGraph face of a step: who may enter, where it goes next, and its sync and async entries."""

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt

from firmloop.cases.commands import ACT_SCHEMA
from firmloop.cases.errors import FirmloopError
from firmloop.graph import display
from firmloop.loop import intake
from firmloop.loop.calls import Work
from firmloop.loop.run import Reloaded, Run
from firmloop.nodes.policy import FINISHED, advance
from firmloop.policy import gate

RUN = "__firmloop_run"
POLICY = "policy"
PAUSES = ("interaction", "approval", "wait")
Step = Callable[[Run, Any], Work[object]]


class Node(Runnable[Any, Command[Any]]):
    """Does its step if the Policy sent for it. Reached any other way, it only passes the run to the Policy."""

    def __init__(self, name: str, step: Step | None = None, onward: Collection[str] = ()) -> None:
        self.name, self._name, self._step, self.onward = name, name, step, tuple(onward)

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Command[Any]:
        run, sent_for = self._enter(config)
        return run.services.caller.drive(self._visit(run, sent_for))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Command[Any]:
        run, sent_for = self._enter(config)
        run.is_async = True
        return await run.services.caller.adrive(self._visit(run, sent_for))

    def _enter(self, config: RunnableConfig | None) -> tuple[Run, bool | None]:
        run: Run = (config or {})["configurable"][RUN]
        sent_for = run.enter(self._name)
        if sent_for and self._name in PAUSES:
            # An answer starts a new run, so this returns only with a value stored by an old one, which is ignored.
            interrupt(run.interruption, response_schema=ACT_SCHEMA if run.identify else None)
        var_child_runnable_config.set(_for_tools(config or {}))
        return run, sent_for

    def _visit(self, run: Run, sent_for: bool | None) -> Work[Command[Any]]:
        if not sent_for and self._name == "execute":
            _note_jump(run)
        if sent_for is None:
            return Command()
        if self._name == POLICY:
            target, run.routed = run.routed, None
            if target is None:
                target = (yield from advance(run)) if run.opened or intake.open_run(run) else FINISHED
        elif sent_for and self._step is not None:
            target = yield from advance(run, self._step(run, run.decision))
        else:
            target = POLICY
        if target not in (POLICY, *self.onward):
            run.routed, target = target, POLICY
        run.hand_to(target)
        if target in PAUSES:
            run.interruption = display.interruption(run)
        return Command(goto=target, update=display.state(run) if target in (*PAUSES, FINISHED) else None)


def _for_tools(config: RunnableConfig) -> RunnableConfig:
    """Tools keep callbacks and streaming, but a graph that one invokes has its own limit and checkpointer."""
    configurable = {
        name: value
        for name, value in config["configurable"].items()
        if isinstance(value, Runtime) or not name.startswith(("__", "checkpoint_id", "checkpoint_map"))
    }
    passed = config.copy()
    passed["configurable"] = configurable
    passed.pop("recursion_limit", None)
    return passed


def _note_jump(run: Run) -> None:
    """Put an attempt to start at the effect in the audit. It has its own run, as another node may hold this one."""

    def note(aside: Run) -> None:
        event = gate.blocked(aside, "execute", "jump", "a client went straight to it, without a Decision.")
        event.data["aside"], event.actor = True, actor.name if actor else None
        aside.record([event])

    aside, actor = Run(run.services, run.case_id), None
    with suppress(FirmloopError):
        actor = run.identify() if run.identify else None
    aside.load()
    if aside.case.seq and not aside.case.workflow.erased:
        aside.hold(note)
        with suppress(Reloaded):
            aside.commit()
