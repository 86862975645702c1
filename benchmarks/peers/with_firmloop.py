"""The job as a Firmloop domain, with default settings."""

from langchain_core.language_models import BaseChatModel
from langgraph.types import Command
from pydantic import BaseModel

from benchmarks.peers.job import Contender, Document, WorkNotDone, draft
from firmloop import Actor, Approval, Budget, Domain, Problem, Runtime

AUTHOR = Actor("ann")
EDITOR = Actor("bo", roles={"editor"})


class Task(BaseModel):
    case: str


def gated_domain(world):
    domain = Domain("gated", task=Task, goal="receipt")

    @domain.generate("document")
    def write(task: Task, model: BaseChatModel) -> Document:
        return draft(model, task.case, 1)

    return checked_and_published(domain, world, approval=Approval(role="editor"))


def long_domain(world):
    last = world.job.documents
    budget = Budget(steps=10 * last, model_calls=last)
    domain = Domain("long", task=Task, goal=lambda receipt: receipt == last, budget=budget)

    def unfinished(document: Document | None = None) -> bool:
        return document is None or document.number < last

    @domain.generate("document", repeat=True, when=unfinished)
    def write(task: Task, model: BaseChatModel, document: Document | None = None) -> Document:
        return draft(model, task.case, document.number + 1 if document else 1)

    return checked_and_published(domain, world, approval=Approval.automatic("No review"), per="document")


def checked_and_published(domain, world, **options):
    @domain.validate("document")
    def check(document: Document) -> list[Problem]:
        return [] if world.is_valid(document) else [Problem("not valid", path="text")]

    @domain.effect("receipt", idempotent=True, **options)
    def publish(document: Document, key: str) -> int:
        return world.publish(document, key)

    return domain


class Loop(Contender):
    def __init__(self, url, world):
        domain = gated_domain(world) if world.job.gated else long_domain(world)
        self.runtime = Runtime(domain, store=url, model=world.model)

    def start(self, case):
        request = self._start(case, until="waiting").pending
        return Document(**request.arguments["document"]), request.id

    def approve(self, case, handle):
        expect("completed", self.runtime.approve(handle, by=EDITOR))

    def run(self, case):
        self._start(case, until="completed")

    def close(self):
        self.runtime.__exit__(None, None, None)

    def _start(self, case, until):
        return expect(until, self.runtime.start(Task(case=case), by=AUTHOR, case_id=case))


class Graph(Loop):
    """The same domains through `rt.graph`, with its own checkpointer."""

    def start(self, case):
        (pause,) = self._invoke(case, {"task": {"case": case}}, AUTHOR, until="waiting")["__interrupt__"]
        return Document(**pause.value["arguments"]["document"]), pause.value["id"]

    def approve(self, case, handle):
        self._invoke(case, Command(resume={"request": handle, "action": "approve"}), EDITOR, until="completed")

    def run(self, case):
        self._invoke(case, {"task": {"case": case}}, AUTHOR, until="completed")

    def _invoke(self, case, value, by, until):
        state = self.runtime.graph.invoke(value, {"configurable": {"thread_id": case}}, context={"actor": by})
        if state["status"] != until:
            raise WorkNotDone(f"{case} is {state['status']}, not {until}")
        return state


def expect(status, case):
    if case.status != status:
        raise WorkNotDone(f"{case.id} is {case.status}, not {status}: {case.reason}")
    return case
