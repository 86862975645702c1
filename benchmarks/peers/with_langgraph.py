"""The job as a hand-written `StateGraph`, and as `create_agent` with its approval middleware."""

import operator
from itertools import chain
from typing import Annotated

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_model_call
from langchain_core.tools import tool
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, Send, interrupt
from psycopg.rows import dict_row
from psycopg_pool import ConnectionPool
from typing_extensions import TypedDict

from benchmarks.peers.job import CHILDREN_AT_ONCE, POOL_SIZE, Contender, Document, Parent, draft, prompt


class Checkpointed:
    """A compiled graph on the stock Postgres checkpointer, over a pool."""

    def __init__(self, url, world, durability=None):
        settings = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}
        self.pool = ConnectionPool(url, max_size=POOL_SIZE, kwargs=settings, open=True)
        self.world, self.durability = world, durability
        checkpointer = PostgresSaver(self.pool)
        checkpointer.setup()
        self.graph = self.build(checkpointer)

    def build(self, checkpointer):
        raise NotImplementedError

    def invoke(self, case, value, context=None, **settings):
        config = {"configurable": {"thread_id": case}, "recursion_limit": 2 * self.world.job.documents + 10}
        return self.graph.invoke(value, config | settings, context=context, durability=self.durability)

    def close(self):
        self.pool.close()


def extend(drafts, writes):
    return [*drafts, *chain.from_iterable(writes)]


class State(TypedDict):
    case: str
    drafts: Annotated[list, operator.add]


class DeltaState(TypedDict):
    case: str
    drafts: Annotated[list, DeltaChannel(extend)]


def with_steps(graph, world):
    job = world.job

    def write(state):
        document = draft(world.model, state["case"], len(state["drafts"]) + 1)
        world.require_valid(document)
        return {"drafts": [document.model_dump()]}

    def review(state):
        return Command(goto="publish" if interrupt(state["drafts"][-1]) == "approve" else END)

    def publish(state):
        document = Document(**state["drafts"][-1])
        receipt = world.publish(document, key=f"{document.case}/{document.number}")
        update = {"receipts": {document.case: receipt}} if "receipts" in graph.channels else None
        return Command(goto="write" if document.number < job.documents else END, update=update)

    graph.add_node(write).add_node(review).add_node(publish)
    return graph.add_edge(START, "write").add_edge("write", "review" if job.gated else "publish")


class HandWritten(Checkpointed, Contender):
    """Written with care: resumed by interrupt id, with an idempotency key, and no superstep that it can spare."""

    def build(self, checkpointer):
        # Deltas pay off only when a growing list is saved at every step.
        graph = StateGraph(DeltaState if not self.world.job.gated and self.durability == "sync" else State)
        return with_steps(graph, self.world).compile(checkpointer=checkpointer)

    def start(self, case):
        (pause,) = self.run(case)["__interrupt__"]
        return Document(**pause.value), pause.id

    def approve(self, case, handle):
        self.invoke(case, Command(resume={handle: "approve"}))

    def run(self, case):
        return self.invoke(case, {"case": case})


class ParentState(TypedDict):
    cases: list
    receipts: Annotated[dict, operator.or_]


class FanOut(Checkpointed, Parent):
    """Each child is a chain of `Send`s in the parent's own graph, which spares it a subgraph's checkpoints.

    A step is then all the children's drafts, or all their inserts. LangGraph queues the saving of each task's writes
    behind the step's other tasks, so a kill late in a step repeats nearly all of it.
    """

    def build(self, checkpointer):
        world = self.world

        def write(case):
            document = draft(world.model, case, 1)
            world.require_valid(document)
            return Command(goto=Send("review", document.model_dump()))

        def review(drafted):
            return Command(goto=Send("publish", drafted)) if interrupt(drafted) == "approve" else None

        def publish(drafted):
            document = Document(**drafted)
            return {"receipts": {document.case: world.publish(document, key=f"{document.case}/{document.number}")}}

        graph = StateGraph(ParentState).add_node(write).add_node(review).add_node(publish)
        graph.add_conditional_edges(START, lambda state: [Send("write", case) for case in state["cases"]])
        return graph.compile(checkpointer=checkpointer)

    def start(self, parent, cases):
        pauses = self.invoke(parent, {"cases": cases}, max_concurrency=CHILDREN_AT_ONCE)["__interrupt__"]
        return [Document(**pause.value) for pause in pauses], [pause.id for pause in pauses]

    def approve(self, parent, handle):
        resume = Command(resume=dict.fromkeys(handle, "approve"))
        return self.invoke(parent, resume, max_concurrency=CHILDREN_AT_ONCE)["receipts"]


class Receipts(TypedDict):
    receipts: dict


class Subgraphs(FanOut):
    """Each child is a subgraph, which saves each of its steps before it takes the next."""

    def build(self, checkpointer):
        child = with_steps(StateGraph(State, output_schema=Receipts), self.world).compile()
        graph = StateGraph(ParentState).add_node("child", child, input_schema=State)
        graph.add_conditional_edges(START, lambda state: [Send("child", {"case": case}) for case in state["cases"]])
        return graph.compile(checkpointer=checkpointer)


class Agent(Checkpointed, Contender):
    def build(self, checkpointer):
        world, gated = self.world, self.world.job.gated

        # Returning directly spares the agent a closing model call that the other contenders do not make.
        @tool(return_direct=gated)
        def publish(case: str, number: int, text: str) -> int:
            """Publish a document."""
            return world.publish(Document(case=case, number=number, text=text), key=f"{case}/{number}")

        # Unlike an `after_model` hook, a wrapper adds no superstep.
        @wrap_model_call
        def validate(request, handler):
            response = handler(request)
            for call in response.result[-1].tool_calls:
                world.require_valid(Document(**call["args"]))
            return response

        return create_agent(world.model, [publish], middleware=[validate, *self.approval()], checkpointer=checkpointer)

    def approval(self):
        return [HumanInTheLoopMiddleware(interrupt_on={"publish": True})] if self.world.job.gated else []

    def start(self, case):
        (pause,) = self.run(case)["__interrupt__"]
        return Document(**pause.value["action_requests"][0]["args"]), None

    def approve(self, case, handle):
        self.invoke(case, Command(resume={"decisions": [{"type": "approve"}]}))

    def run(self, case):
        return self.invoke(case, {"messages": [{"role": "user", "content": prompt(case)}]})
