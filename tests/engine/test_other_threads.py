"""An application's own LangGraph threads, in the same database and under the same ids as cases."""

import operator
from contextlib import contextmanager
from datetime import timedelta
from typing import Annotated, TypedDict

import pytest
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command

from tests.engine.helpers import one_driver
from tests.support.refunds import ANN, BO, OPS

pytestmark = one_driver
THREAD = {"configurable": {"thread_id": "order-7"}}


class State(TypedDict, total=False):
    status: str
    messages: Annotated[list[str], operator.add]


@contextmanager
def application(store):
    is_sqlite = store.startswith("sqlite")
    saver_class = SqliteSaver if is_sqlite else PostgresSaver
    with saver_class.from_conn_string(store.removeprefix("sqlite:///")) as saver:
        saver.setup()
        builder = StateGraph(State).add_node("note", lambda state: {"messages": ["noted"], "status": "open"})
        yield builder.add_edge(START, "note").compile(saver)


def history(app):
    return [(state.config, state.values) for state in app.get_state_history(THREAD)]


@pytest.mark.parametrize("remove", ["erase", "prune"])
def test_a_case_neither_reads_nor_changes_nor_erases_the_applications_thread(world, remove):
    rt = world.runtime()
    with application(world.store) as app:
        app.invoke({"messages": ["my chair is broken"]}, THREAD)
        before = history(app)

        out = rt.graph.invoke({"task": {}}, THREAD, context={"actor": ANN})
        approval = {"request": out["__interrupt__"][0].value["id"], "action": "approve"}
        rt.graph.invoke(Command(resume=approval), THREAD, context={"actor": BO})
        assert "chair" not in str([*rt.graph.get_state_history(THREAD), *rt.graph.checkpointer.list(None)])

        world.clock.advance(days=2)
        rt.erase("order-7", by=OPS) if remove == "erase" else rt.prune(timedelta(days=1), OPS)
        assert (history(app), list(rt.graph.checkpointer.list(None))) == (before, [])
