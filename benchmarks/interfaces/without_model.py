"""A gated case whose module imports no LangChain, so that a command's time is Firmloop's own."""

from firmloop import Approval, Domain, Problem

domain = Domain("without_model", task=int, goal="receipt")


@domain.generate("content")
def draft(task: int) -> str:
    return "word " * task


@domain.validate("content")
def check(content) -> list[Problem]:
    return [] if content else [Problem("empty")]


@domain.effect("receipt", approval=Approval(role="editor"), idempotent=True)
def publish(content) -> int:
    return len(content)
