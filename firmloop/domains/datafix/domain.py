"""The domain: a statement, its diff, an approval of both, and a receipt."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING

from firmloop import Approval, Changed, Domain, Invalid, NotPerformed, Problem
from firmloop.domains.datafix import drafting, operations
from firmloop.domains.datafix.display import preview
from firmloop.domains.datafix.errors import BadStatement, Unavailable
from firmloop.domains.datafix.isolation import ask_to_commit, run_isolated
from firmloop.domains.datafix.recovery import was_applied
from firmloop.domains.datafix.values import Diff, Receipt, Statement, Task

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

SELF_APPROVED_ROWS = 100

datafix = Domain("datafix", task=Task, goal="receipt")


def has_sql(task: Task) -> bool:
    return task.sql is not None


def has_instruction(task: Task) -> bool:
    return task.instruction is not None


@datafix.generate("statement", when=has_sql)
def take_sql(task: Task) -> Statement:
    return Statement(sql=task.sql or "", now=task.now)


@datafix.lookup("schema", when=has_instruction)
def read_schema() -> str:
    with _needing_database():
        return operations.read_schema()


@datafix.generate("statement", when=has_instruction)
def draft_sql(task: Task, schema: str, model: "BaseChatModel") -> Statement:
    return drafting.draft(model, task, schema)


@datafix.lookup("diff")
def dry_run(statement: Statement) -> Diff:
    try:
        with _needing_database():
            return run_isolated(operations.dry_run, statement)
    except BadStatement as error:
        raise Invalid(Problem(str(error), path="sql")) from error


@datafix.repair("statement", when=has_instruction, attempts=2)
def repair_sql(
    task: Task, schema: str, statement: Statement, problems: list[Problem], model: "BaseChatModel"
) -> Statement:
    return drafting.redraft(model, task, schema, statement, [problem.message for problem in problems])


def who_approves(diff: Diff) -> Approval:
    return Approval(allow_self=True) if diff.changed <= SELF_APPROVED_ROWS else Approval(role="dba")


def check_rows(statement: Statement, diff: Diff, now: datetime) -> Receipt:
    # A locked or missing database is left to raise: here NotPerformed would claim that the change did not land.
    if run_isolated(was_applied, statement, diff, asked_at=now):
        return Receipt.of(diff)
    raise NotPerformed("The rows are as they were before the change.")


@datafix.effect("receipt", approval=who_approves, preview=preview, reconcile=check_rows)
def apply(statement: Statement, diff: Diff, now: datetime) -> Receipt:
    """Apply this change to the database?"""
    # `now` is here for `check_rows`, which is given this effect's arguments.
    try:
        with _needing_database():
            run_isolated(operations.commit_if_same, statement, diff, ask_to_commit)
    except BadStatement as error:
        raise Changed(str(error)) from error
    return Receipt.of(diff)


@contextmanager
def _needing_database() -> Iterator[None]:
    try:
        yield
    except Unavailable as error:
        raise NotPerformed(str(error), retry=error.passing) from error
