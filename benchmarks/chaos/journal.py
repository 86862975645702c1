"""The logs that the parties keep: one file of JSON Lines each."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

Line = dict[str, Any]
Logs = defaultdict[str, list[Line]]


class Journal:
    """One process writes every log, so `n` orders lines across files."""

    def __init__(self, folder: Path, clock: Callable[[], float] = time.time) -> None:
        self.folder, self.clock, self._count = folder, clock, 0

    def write(self, log: str, /, **fields: Any) -> Line:
        self._count += 1
        line = {"n": self._count, "at": self.clock(), **fields}
        with (self.folder / f"{log}.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(line) + "\n")
        return line


def read_logs(folder: Path) -> Logs:
    logs: Logs = defaultdict(list)
    for path in folder.glob("*.jsonl"):
        with path.open(encoding="utf-8") as file:
            logs[path.stem] = [json.loads(line) for line in file]
    return logs


def by_case(lines: Iterable[Line]) -> Logs:
    """A child's lines go with its parent's."""
    found: Logs = defaultdict(list)
    for line in lines:
        found[line["case"].partition("/~")[0]].append(line)
    return found


def having(lines: Iterable[Line], **fields: Any) -> list[Line]:
    return [line for line in lines if all(line.get(name) == value for name, value in fields.items())]
