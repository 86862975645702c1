import json
import os
import sys
from dataclasses import dataclass

import pytest
from typer.testing import CliRunner

from firmloop.cli.app import app


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder. An exception that would be a traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("COLUMNS", "120")
    for name in ("STORE", "DOMAINS", "ACTOR", "MODEL", "DATAFIX_DB"):
        monkeypatch.delenv(f"FIRMLOOP_{name}", raising=False)

    def run(*arguments, stdin=None):
        result = CliRunner().invoke(app, list(map(os.fspath, arguments)), input=stdin, catch_exceptions=False)
        return Ran(result.exit_code, result.stdout, result.stderr)

    return run
