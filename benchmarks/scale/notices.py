"""The work: a notice of 512 bytes is drafted, validated, approved and published. A function stands in for the model."""

from benchmarks.peers.job import Document, Job
from firmloop import Approval, Domain, Problem

REVIEWED = Approval(role="editor")
AUTOMATIC = Approval.automatic("No review")


def notice(case_id, number=1):
    return Job(gated=False).document(case_id, number)


def write(case_id: str) -> Document:
    return notice(case_id)


def notices(receiver, generator=write, approval=REVIEWED, *, goal="receipt", budget=None, **generating):
    domain = Domain("notices", task=dict, goal=goal, **({"budget": budget} if budget else {}))
    domain.generate("document", **generating)(generator)

    @domain.validate("document")
    def check(document: Document) -> list[Problem]:
        return [] if document.text.isascii() else [Problem("not ASCII", path="text")]

    @domain.effect("receipt", approval=approval, idempotent=True, per="document")
    def publish(document: Document) -> int:
        receiver.note(line(document.case, document.number))
        return document.number

    return domain


def line(case_id, number=1):
    """What the receiver logs for one notice."""
    return f"{case_id} {number}"
