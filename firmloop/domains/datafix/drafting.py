"""Asking a model for a statement. It is sent the schema and never a row."""

from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from firmloop.domains.datafix.values import Statement, Task

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_RULES = """You write one SQLite statement that makes the change the user asks for, and nothing more.
- It is exactly one INSERT, UPDATE or DELETE, with every value written out and no parameters.
- It uses only the tables and columns below. Foreign keys are enforced.
- It gives the same result whenever it runs, so it does not call random() or read the current time.

The schema:
"""


class Draft(BaseModel):
    """One SQLite statement."""

    sql: str = Field(description="One INSERT, UPDATE or DELETE.")


def draft(model: "BaseChatModel", task: Task, schema: str, *follow_up: tuple[str, str]) -> Statement:
    messages = [("system", _RULES + schema), ("user", task.instruction or ""), *follow_up]
    answer = Draft.model_validate(model.with_structured_output(Draft).invoke(messages))
    return Statement(sql=answer.sql, now=task.now)


def redraft(model: "BaseChatModel", task: Task, schema: str, statement: Statement, problems: list[str]) -> Statement:
    earlier = Draft(sql=statement.sql).model_dump_json()
    listed = "".join(f"- {problem}\n" for problem in problems)
    request = f"That statement was not accepted:\n{listed}Write a corrected one that makes the change I asked for."
    return draft(model, task, schema, ("assistant", earlier), ("user", request))
