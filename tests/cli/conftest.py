import json
import os
import sys
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from firmloop.cli.app import build_app
from firmloop.cli.shell import Shell
from tests.cli.customers import Customers
from tests.support.refunds import World


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def request(self):
        return self.json["pending"]["id"]

    @property
    def refusal(self):
        """The one message of a command that was refused."""
        assert (self.code, self.out, self.err.count("\n")) == (1, "", 1), self
        return self.err


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder. An exception that would be a traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("COLUMNS", "120")
    for name in ("STORE", "DOMAINS", "ACTOR", "MODEL", "DATAFIX_DB"):
        monkeypatch.delenv(f"FIRMLOOP_{name}", raising=False)

    def run(*arguments, stdin=None):
        words = list(map(os.fspath, arguments))
        result = CliRunner().invoke(build_app(*words[:1]), words, input=stdin, catch_exceptions=False)
        return Ran(result.exit_code, result.stdout, result.stderr)

    return run


@pytest.fixture
def terminal(monkeypatch):
    """Commands believe that a person is present, who types the lines of `stdin`."""
    monkeypatch.setattr(Shell, "interactive", property(lambda shell: not shell.as_json))


@pytest.fixture
def customers(cli, tmp_path, monkeypatch):
    customers = Customers(tmp_path / "my shop.db")
    monkeypatch.setenv("FIRMLOOP_DATAFIX_DB", str(customers.path))
    return customers


@pytest.fixture
def world(cli, tmp_path, monkeypatch):
    """The refund domain as `shop:refunds`, which is made with `world.options`."""
    world = World(f"sqlite:///{tmp_path / 'firmloop.db'}")
    world.options = {}
    monkeypatch.setitem(sys.modules, "shop", SimpleNamespace(refunds=lambda: world.domain(**world.options)))
    monkeypatch.setenv("FIRMLOOP_STORE", world.store)
    monkeypatch.setenv("FIRMLOOP_DOMAINS", "shop:refunds")
    monkeypatch.setenv("FIRMLOOP_ACTOR", "ann")
    world.start = lambda case="c", *more: cli("start", "refunds", "--task", "{}", "--case-id", case, "--json", *more)
    yield world
    world.close()
