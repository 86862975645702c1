"""The job as a Firmloop domain, with default settings."""

from langchain_core.language_models import BaseChatModel
from langgraph.types import Command
from pydantic import BaseModel

from benchmarks.peers.job import CHILDREN_AT_ONCE, Contender, Document, Parent, WorkNotDone, draft
from firmloop import Actor, Approval, Budget, Child, Domain, Problem, Runtime
from firmloop.runtime.batches import MAX_BATCH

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


def parent_domain(world):
    domain = Domain("parent", task=list[str], goal="receipts")

    @domain.children("documents", of=gated_domain(world), concurrency=CHILDREN_AT_ONCE)
    def split(task: list[str]) -> dict[str, Task]:
        return {case: Task(case=case) for case in task}

    @domain.generate("receipts")
    def collect(documents: dict[str, Child]) -> dict[str, int]:
        return {case: child.results["receipt"] for case, child in documents.items()}

    return domain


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

    def __init__(self, url, world, durability=None):
        super().__init__(url, world)
        self.durability = durability

    def start(self, case):
        (pause,) = self._invoke(case, {"task": {"case": case}}, AUTHOR, until="waiting")["__interrupt__"]
        return Document(**pause.value["arguments"]["document"]), pause.value["id"]

    def approve(self, case, handle):
        self._invoke(case, Command(resume={"request": handle, "action": "approve"}), EDITOR, until="completed")

    def run(self, case):
        self._invoke(case, {"task": {"case": case}}, AUTHOR, until="completed")

    def _invoke(self, case, value, by, until):
        thread = {"configurable": {"thread_id": case}}
        state = self.runtime.graph.invoke(value, thread, context={"actor": by}, durability=self.durability)
        if state["status"] != until:
            raise WorkNotDone(f"{case} is {state['status']}, not {until}")
        return state


class Children(Parent):
    def __init__(self, url, world):
        self.runtime = Runtime(parent_domain(world), store=url, model=world.model)

    def start(self, parent, cases):
        self.runtime.start(cases, by=AUTHOR, case_id=parent, domain="parent")
        self.runtime.tick(CHILDREN_AT_ONCE)
        requests = self.runtime.inbox(EDITOR, limit=len(cases))
        return [Document(**each.arguments["document"]) for each in requests], [each.id for each in requests]

    def approve(self, parent, handle):
        for first in range(0, len(handle), MAX_BATCH):
            self.runtime.approve_many(handle[first : first + MAX_BATCH], by=EDITOR)
        self.runtime.tick(CHILDREN_AT_ONCE)
        return expect("completed", self.runtime.get(parent)).results["receipts"].value

    def close(self):
        self.runtime.close()


def expect(status, case):
    if case.status != status:
        raise WorkNotDone(f"{case.id} is {case.status}, not {status}: {case.reason}")
    return case
