"""One gated case, with three shapes of Result. Commands and servers load these, and find the receiver by a variable."""

import os
import random
import zlib
from functools import cache

from pydantic import BaseModel

from benchmarks.harness import Receiver
from benchmarks.peers.job import Document, Job, ScriptedModel, draft
from firmloop import Approval, Domain, Problem

RECEIVER = "BENCHMARK_RECEIVER"
REVIEWED = Approval(role="editor")
JOB = Job(gated=True)
_RECORD_BYTES = 64


class Record(BaseModel):
    id: int
    name: str
    price: float
    stocked: bool


def document(case_id: str) -> Document:
    return draft(ScriptedModel(job=JOB), case_id, 1)


def text(task: int) -> str:
    return _text(task)


def records(task: int) -> list[Record]:
    return _records(task)


@cache
def _text(size):
    return random.Random(0).randbytes(size // 2).hex(" ", 4)[:size]


@cache
def _records(size):
    numbers = range(100_000, 100_000 + size // _RECORD_BYTES)
    return [Record(id=n, name=f"item {n}", price=n % 400 / 4, stocked=n % 3 > 0) for n in numbers]


def line(case_id, value):
    """What the receiver logs: the case, and a checksum of what arrived."""
    whole = " ".join(each.name for each in value) if isinstance(value, list) else getattr(value, "text", value)
    return f"{case_id} {zlib.crc32(whole.encode())}"


def expected_line(domain, case_id, size):
    return line(case_id, JOB.document(case_id, 1) if domain == "document" else _GENERATORS[domain](size))


def deliver(case_id, value):
    Receiver(os.environ[RECEIVER]).note(line(case_id, value))


def _gated(name, generator):
    domain = Domain(name, task=int, goal="receipt")
    domain.generate("content")(generator)

    @domain.validate("content")
    def check(content) -> list[Problem]:
        return [] if content else [Problem("empty")]

    @domain.effect("receipt", approval=REVIEWED, idempotent=True)
    def publish(case_id: str, content) -> bool:
        deliver(case_id, content)
        return True

    return domain


_GENERATORS = {"document": document, "text": text, "records": records}
DOMAINS = [_gated(name, generator) for name, generator in _GENERATORS.items()]
document_domain, text_domain, records_domain = DOMAINS
