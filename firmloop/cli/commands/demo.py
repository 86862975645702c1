"""A tour of datafix, run for real through the graph, on a small database in a temporary folder."""

import os
import sqlite3
import uuid
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from rich.text import Text

from firmloop.cases.commands import Act
from firmloop.cases.errors import InvalidAnswer
from firmloop.cases.events import Kind
from firmloop.cases.sessions import Status
from firmloop.cases.views import Case, Request
from firmloop.cli import diffs, domains, listings, prompts, screens
from firmloop.cli.command_group import Commands
from firmloop.cli.shell import Shell
from firmloop.cli.text import indented, joined, labelled, plain

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig

commands = Commands("Try it")

_DATABASE = "FIRMLOOP_DATAFIX_DB"
_SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT NOT NULL, credit INTEGER NOT NULL);
INSERT INTO customers VALUES (1, 'Ada', 'Porto', 0), (2, 'Ben', 'Oslo', 5), (3, 'Cleo', 'Porto', 20);
"""
_MISTYPED = "UPDATE customers SET credit = credit + 10 WHERE cty = 'Porto'"
_CORRECTED = _MISTYPED.replace("cty", "city")
_MEANWHILE = "UPDATE customers SET city = 'Porto' WHERE name = 'Ben'"


@commands.add
def demo(shell: Shell) -> None:
    """Change a small database, with approval, in a temporary folder. It needs no model."""
    folder = Path(shell.resources.enter_context(TemporaryDirectory(prefix="firmloop-demo-")))
    shell.store = shell.store or f"sqlite:///{folder / 'firmloop.db'}"
    shell.as_name = shell.as_name or "ann"
    shell.resources.callback(_point_datafix_at, os.environ.get(_DATABASE))
    _point_datafix_at(str(folder / "shop.db"))
    _Tour(shell, folder / "shop.db").run()


def _point_datafix_at(path: str | None) -> None:
    if path is None:
        del os.environ[_DATABASE]
    else:
        os.environ[_DATABASE] = path


class _Tour:
    def __init__(self, shell: Shell, shop: Path) -> None:
        self._shell, self._shop, self._steps = shell, shop, 0
        self._runtime, self._case_id = shell.runtime(domains.load(domains.DATAFIX)), str(uuid.uuid4())

    def run(self) -> None:
        shell, runtime = self._shell, self._runtime
        self._write(_SHOP)
        who = "You answer; Ctrl-C leaves." if shell.interactive else "The demo answers for you, as it cannot prompt."
        self._print(Text(f"Firmloop changes a real SQLite database in a temporary folder. {who}"))
        self._step(f"{shell.actor.name} asks to give each customer in Porto 10 in credit.")
        case = self._invoke({"task": {"sql": _MISTYPED}})
        with suppress(prompts.Postponed):
            self._decide(case)
        case, events, rows = runtime.get(case.id), runtime.events(case.id), self._customers()
        self._step(f"The case is {case.status}. The database itself now holds:")
        self._say(*(plain(f"{row['name']} in {row['city']}, credit {row['credit']}") for row in rows))
        self._step("The audit trail explains every step.")
        self._say(*listings.event_lines(events, longest=52)[1:])
        self._print(Text(), Text("On your own data: FIRMLOOP_DATAFIX_DB=my.db firmloop start datafix --sql '...'"))
        if shell.as_json:
            shell.emit({"case": case, "events": events, "customers": rows}, str)

    def _invoke(self, given: Any) -> Case:
        """Run the graph, on the case's thread and with its checkpointer, to the next pause."""
        thread: RunnableConfig = {"configurable": {"thread_id": self._case_id}}
        state = self._runtime.graph.invoke(given, thread, context={"actor": self._shell.actor})
        if state["refused"]:
            raise InvalidAnswer(state["refused"])
        return self._runtime.get(self._case_id)

    def _resume(self, act: Act) -> Case:
        from langgraph.types import Command

        return self._invoke(Command(resume=asdict(act)))

    def _decide(self, case: Case) -> None:
        interfered = False
        while request := case.pending:
            try:
                act = self._approval(case, request) if request.kind == "approval" else self._correction(request)
                if act.action == "approve" and not interfered:
                    self._step("Just before that approval arrives, another program moves Ben to Porto.")
                    self._write(_MEANWHILE)
                    interfered = True
                case = self._resume(act)
            except InvalidAnswer as error:
                self._say(*labelled("", str(error), "red"))
                continue
            if case.reason:
                self._say(*labelled("", case.reason, "yellow"))
            if case.status == Status.COMPLETED:
                self._step("Applied. The same approval now arrives again, as from a double click.")
                self._resume(act)
                kinds = [event.kind for event in self._runtime.events(case.id)]
                self._say(Text(f"Times the statement was applied: {kinds.count(Kind.EFFECT_SUCCEEDED)}", "green"))

    def _correction(self, request: Request) -> Act:
        self._say(*screens.value_lines(request.value), *screens.problem_lines(request))
        sql = ""
        if self._shell.interactive:
            sql = prompts.line("  Correct the SQL, or Enter to write city for cty", request.value["sql"])
        if not sql:
            self._say(*labelled(f"{self._shell.actor.name} corrects it: ", _CORRECTED))
        return Act("answer", request.id, sql or _CORRECTED)

    def _approval(self, case: Case, request: Request) -> Act:
        self._step("A new request shows what it would do now." if request.changes else "A dry run yields the diff.")
        self._say(*diffs.preview({name: request.preview[name] for name in ("statement", "summary", "rows")}))
        if self._shell.interactive:
            return prompts.ask(case, {"statement": {}})
        self._say(Text(f"{self._shell.actor.name} approves.", "bold"))
        return Act("approve", request.id)

    def _write(self, script: str) -> None:
        with closing(sqlite3.connect(self._shop)) as db:
            db.executescript(script)

    def _customers(self) -> list[dict[str, Any]]:
        with closing(sqlite3.connect(self._shop)) as db:
            db.row_factory = sqlite3.Row
            return [dict(row) for row in db.execute("SELECT * FROM customers")]

    def _step(self, title: str) -> None:
        self._steps += 1
        self._print(Text(), plain(f"{self._steps}. {title}", "bold"))

    def _say(self, *lines: Text) -> None:
        self._print(*indented(lines))

    def _print(self, *lines: Text) -> None:
        if not self._shell.as_json:
            self._shell.terminal.show(joined(lines))
