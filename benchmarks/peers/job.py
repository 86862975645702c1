"""The work that every contender does, and the checks that it was really done.

A *gated* case: the model drafts one document, it is validated, and the call returns at an approval.
A second call approves it, and one row is inserted.

A *long* case takes turns between the model and the insert, each a step, with no person. Every draft stays in the case.

A *parent* has many gated cases as its children. One call starts it and returns what each child shows its approver.
A second approves them all, and returns once the parent has their results.
"""

import json
import random
import string
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from psycopg_pool import ConnectionPool
from pydantic import BaseModel, Field

POOL_SIZE = 20
"""Connections for each pool that the benchmark opens. It is also DBOS's default."""
CHILDREN_AT_ONCE = 10
"""How many of a parent's children may run at once. Any number may wait for their approval."""

_letters = random.Random(0)
_WORDS = ["".join(_letters.choices(string.ascii_lowercase, k=_letters.randint(4, 10))) for _ in range(5000)]


class WorkNotDone(Exception):
    """A contender skipped, repeated or changed some of the work, so its figures mean nothing."""


@dataclass(frozen=True)
class Job:
    gated: bool
    documents: int = 1

    def document(self, case, number):
        """The same for every contender, and never the same twice, so that no store can share it between cases."""
        length = 2048 if self.gated else 512
        words = random.Random(f"{case}/{number}").choices(_WORDS, k=length // 5 + 1)
        return Document(case=case, number=number, text=" ".join(words)[:length])


class Document(BaseModel):
    case: str
    number: int
    text: str


class ScriptedModel(BaseChatModel):
    """Answers at once with a call to publish the next document. It stands in for a model; it is not one."""

    job: Job
    drafted: list = Field(default_factory=list, repr=False, exclude=True)

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        brief = json.loads(messages[0].text)
        number = int(messages[-1].text) + 1 if isinstance(messages[-1], ToolMessage) else brief["number"]
        if number > self.job.documents:
            return ChatResult(generations=[ChatGeneration(message=AIMessage("Done."))])
        self.drafted.append((brief["case"], number))
        arguments = self.job.document(brief["case"], number).model_dump()
        message = AIMessage("", tool_calls=[{"name": "publish", "args": arguments, "id": f"call_{number}"}])
        return ChatResult(generations=[ChatGeneration(message=message)])


def prompt(case, number=1):
    return json.dumps({"case": case, "number": number})


def draft(model, case, number):
    return Document(**model.invoke(prompt(case, number)).tool_calls[0]["args"])


class World:
    """The model, the validator and the receiver of effects. Each keeps its own log."""

    TABLE = "published"
    INSERT = f"INSERT INTO {TABLE} VALUES (%(key)s, %(case)s, %(number)s, %(text)s) ON CONFLICT (key) DO NOTHING"

    def __init__(self, url, job):
        self.job = job
        self.model = ScriptedModel(job=job)
        self.validated = set()
        self.sent = []
        self.published_at = {}
        self._pool = ConnectionPool(url, min_size=1, max_size=POOL_SIZE, kwargs={"autocommit": True}, open=True)
        self._execute(f"CREATE TABLE {self.TABLE} (key text PRIMARY KEY, case_id text, number int, text text)")

    def close(self):
        self._pool.close()

    def is_valid(self, document):
        self.validated.add((document.case, document.number))
        return document.text.isascii() and 0 < len(document.text) <= 2048

    def require_valid(self, document):
        if not self.is_valid(document):
            raise ValueError(f"The draft for {document.case} is not valid")

    def publish(self, document, key, execute=None):
        """Insert the row and return its number. `execute` runs the statement in a transaction of the caller's."""
        (execute or self._execute)(self.INSERT, {"key": key, **document.model_dump()})
        self.published_at[document.case] = time.perf_counter()
        self.sent.append((document.case, document.number))
        return document.number

    def check_pause(self, case, shown):
        if case in self.published_at:
            raise WorkNotDone(f"{case} was published before it was approved")
        if (case, 1) not in self.validated:
            raise WorkNotDone(f"{case} was shown before it was validated")
        if (shown.case, shown.number) != (case, 1):
            raise WorkNotDone(f"{case} showed the approver another document")

    def check_finished(self, cases):
        expected = sorted((case, number) for case in cases for number in range(1, self.job.documents + 1))
        for verb, log in {"drafted": self.model.drafted, "validated": self.validated, "sent": self.sent}.items():
            if sorted(log) != expected:
                raise WorkNotDone(f"{len(log)} documents were {verb}, not each of {len(expected)} once")
        with self._pool.connection() as connection:
            rows = connection.execute(f"SELECT case_id, number, text FROM {self.TABLE}").fetchall()
        if sorted(rows) != [(case, number, self.job.document(case, number).text) for case, number in expected]:
            raise WorkNotDone("The receiver's rows are not the drafted documents")

    def _execute(self, statement, parameters=None):
        with self._pool.connection() as connection:
            connection.execute(statement, parameters)


class Contender(ABC):
    """One way to run the job. It is built from a database's URL and the World, and called from many threads."""

    @abstractmethod
    def start(self, case):
        """Run a gated case to its approval. Return the Document shown, and whatever `approve` needs."""

    @abstractmethod
    def approve(self, case, handle):
        """Approve, and return once the case has finished."""

    @abstractmethod
    def run(self, case):
        """Run a long case to its end."""

    @abstractmethod
    def close(self): ...


class Parent(ABC):
    """One way to run gated cases as the children of one parent. It is built like a Contender."""

    @abstractmethod
    def start(self, parent, cases):
        """Run every child to its approval. Return the Documents shown, and whatever `approve` needs."""

    @abstractmethod
    def approve(self, parent, handle):
        """Approve them all. Return the parent's result: each case, with the number that its insert gave."""

    @abstractmethod
    def close(self): ...
