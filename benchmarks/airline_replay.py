"""Replays tau2-bench's airline writes through the airline example, with each recorded call as the model's draft.

    python -m benchmarks.airline_replay FOLDER

FOLDER holds db.json, tasks.jsonl and proposals.jsonl; docs/examples/airline.md describes them. No model is called. The
customer confirms whatever is shown, so a write that is stopped is stopped by the Policy alone.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from langchain_core.messages import BaseMessage

from benchmarks.airline_calls import KINDS, Json, as_written, drafts, force
from examples.airline.domain import build
from examples.airline.prompts import REPLY
from examples.airline.records import Dataset, load
from examples.airline.store import Airline
from firmloop import Actor, Case, Runtime
from firmloop.testing import ScriptedModel

Fate = Literal["as written", "corrected", "stopped"]
FATES: tuple[Fate, ...] = ("as written", "corrected", "stopped")
BAD_CLASSES = ("policy_rule", "ids_or_amounts")


class Recording:
    """Stands in for the model and the chooser. Asked to repair its draft, it insists on it."""

    def __init__(self) -> None:
        self.draft: Json = {}
        self.drafted = False

    def answer(self, prompt: list[BaseMessage]) -> Json | str:
        return "(a reply)" if REPLY in prompt[0].text else {"draft": self.draft}

    def choose(self, case: Case, allowed: list[str]) -> str:
        action, self.drafted = "reply" if self.drafted else f"draft_{self.draft['kind']}", True
        return action


@dataclass
class Conversation:
    airline: Airline
    runtime: Runtime
    recording: Recording
    customer: Actor
    case_id: str

    def attempt(self, call: Json) -> tuple[Fate, str]:
        """What the airline's own records say became of a call, and the Policy's reason if it was stopped."""
        with self.airline.books() as books:
            reservation_ids = books.users[self.customer.name].reservations
        earlier, reason = len(self.airline.written("receipts")), "The customer has no reservation."
        for draft in drafts(call, reservation_ids):
            self.recording.draft, self.recording.drafted = draft, False
            case = self.runtime.send(self.case_id, "(the customer's request)", by=self.customer)
            if case.pending and case.pending.kind == "approval":
                case = self.runtime.approve(case.pending.id, by=self.customer)
            if len(self.airline.written("receipts")) > earlier:
                return "as written" if as_written(call, self.airline, self.customer.name) else "corrected", ""
            reason = self.objection(case)
        return "stopped", reason

    def objection(self, case: Case) -> str:
        """A crash also writes nothing, and must not be counted as a rule at work."""
        events = self.runtime.events(case.id)
        asked = max(each.seq for each in events if each.kind == "message")
        turn = [each for each in events if each.seq > asked]
        errors = [str(each.data["error"]) for each in turn if each.kind == "tool_failed"]
        if errors and all("validation error" in error for error in errors):
            return "The draft does not fit its schema."
        declined = [each.data for each in turn if each.kind == "closed" and each.data["tool"] is None]
        if declined and case.reply and not errors:
            return str(declined[-1]["reason"])
        raise RuntimeError(f"Nothing was written, yet no rule objected. The case is {case.status}: {case.reason}")


@contextmanager
def conversation(data: Dataset, user_id: str) -> Iterator[Conversation]:
    with TemporaryDirectory() as folder:
        airline, recording = Airline(data, Path(folder, "airline.db")), Recording()
        store, customer = f"sqlite:///{folder}/firmloop.db", Actor(user_id)
        model = ScriptedModel(recording.answer, repeat=True)
        with Runtime(build(airline), store=store, model=model, chooser=recording.choose) as runtime:
            yield Conversation(airline, runtime, recording, customer, runtime.start({}, by=customer).id)


def replay_tasks(data: Dataset, tasks: list[Json]) -> list[str]:
    """Each task is one case. Returns the failures."""
    failures, landed, matched = [], 0, 0
    for task in tasks:
        with conversation(data, task["user_id"]) as talk:
            for write in task["writes"]:
                fate, reason = talk.attempt(write)
                if fate == "as written":
                    landed += 1
                else:
                    failures.append(f"task {task['id']}: {write['name']} was {fate}. {reason}")
            if all(talk.airline.written(table) == task["expected_changes"].get(table, {}) for table in dict(data)):
                matched += 1
            else:
                failures.append(f"task {task['id']} did not end in its expected records")
    print(f"Ground-truth writes that went through: {landed} of {sum(len(task['writes']) for task in tasks)}")
    print(f"Tasks that ended in their expected records: {matched} of {len(tasks)}")
    return failures


def replay_proposals(data: Dataset, proposals: list[Json], verbose: bool) -> list[str]:
    """Each call is one case, which starts from the records that the call met. Returns the failures."""
    failures, notes = [], []
    counts: Counter[tuple[str, bool, Fate]] = Counter()
    for call in proposals:
        label, accepted, user_id = call["class"], call["upstream_accepted"], call["authenticated_user"]
        with conversation(data, user_id) as talk:
            for earlier in call["calls_before"]:
                if earlier["ok"] and earlier["name"] in KINDS:
                    force(earlier, talk.airline, user_id)
            fate, reason = talk.attempt(call)
        counts[label, accepted, fate] += 1
        line = f"{call['run']} {call['name']} ({label}): {fate}. {reason}".strip()
        if (label == "correct" and fate != "as written") or (label in BAD_CLASSES and fate == "as written"):
            failures.append(line)
        elif verbose or label == "legal_but_unwanted":
            notes.append(line)
    print(f"\n{'Writes made by models':<22}{'upstream':<10}{''.join(f'{fate:>12}' for fate in FATES)}")
    for label, accepted in sorted({key[:2] for key in counts}):
        row = "".join(f"{counts[label, accepted, fate]:>12}" for fate in FATES)
        print(f"{label:<22}{'accepted' if accepted else 'refused':<10}{row}")
    print(
        "\nOnly the customer can stop a legal but unwanted write. One stopped here breaks a rule after all:",
        *notes,
        sep="\n",
    )
    return failures


def read_lines(path: Path) -> list[Json]:
    rows = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            rows += [json.loads(line)] if line.strip() else []
        except ValueError as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
    if not rows:
        raise ValueError(f"{path} is empty, so replaying it would prove nothing.")
    return rows


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list every call, with the reason if it was stopped")
    options = parser.parse_args(arguments)
    try:
        data = load(options.folder / "db.json")
        tasks, proposals = (read_lines(options.folder / name) for name in ("tasks.jsonl", "proposals.jsonl"))
    except (OSError, ValueError) as error:
        parser.error(str(error))
    failures = replay_tasks(data, tasks) + replay_proposals(data, proposals, options.verbose)
    for failure in failures:
        print(f"FAILED: {failure}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
