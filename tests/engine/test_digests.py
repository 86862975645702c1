"""The digest moves with every way to write a threshold, and never between processes that run the same code."""

import os
import subprocess
import sys
import time

import pytest

from firmloop import OutdatedCode
from firmloop.cases.hashing import digest
from firmloop.tools import digests
from firmloop.tools.loaded_code import describe
from firmloop.tools.registry import Registry
from tests.engine.helpers import one_driver, sqlite_only
from tests.support.refunds import ANN

DOMAIN = """
import dataclasses, enum, functools, re, time, types
from pydantic import BaseModel
from firmloop import Approval, Domain
import shop_rules
class Line(BaseModel):
    def is_small(self): return 1 < shop_rules.IN_METHOD
class Order(BaseModel):
    lines: list[Line] = []
    @property
    def is_small(self): return all(each.is_small() for each in self.lines)
{setup}
domain = Domain("shop", task=Order, goal="paid")
rule = lambda task: {rule}
if {validator}:
    domain.validate("task")(rule)
domain.effect("paid", approval=Approval(), when=None if {validator} else rule)(lambda task: 1)
"""
RULES = "MAX = IN_METHOD = LIMIT\nTABLE = {}\ndef allows(cents): return cents < LIMIT\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(setup, rule, limit=100, validator=False):
        source = DOMAIN.format(setup=setup, rule=rule, validator=validator)
        for name, text in (("shop_rules.py", RULES), ("shop.py", source)):
            (tmp_path / name).write_text(text.replace("LIMIT", str(limit)))
        sys.modules.pop("shop_rules", None)
        return str(tmp_path / "shop.py")

    yield write
    sys.modules.pop("shop_rules", None)


def digest_of(module):
    return digests.of_adapter(Registry(module["domain"]))


def load(path):
    module = {"__name__": "shop_under_test", "__file__": path}
    with open(path) as file:
        exec(compile(file.read(), path, "exec"), module)
    return module


THRESHOLDS = [
    ("", "task < LIMIT"),
    ("MAX = {'eur': [LIMIT]}", "MAX['eur']"),
    ("MAX = {LIMIT}", "task in MAX"),
    ("MAX = LIMIT**5000", "task < MAX"),
    ("COUNTRIES = {'cLIMIT', 'd'}", "task in COUNTRIES"),
    ("MAX = types.MappingProxyType({'eur': LIMIT})", "MAX['eur']"),
    ("MAX = re.compile('LIMIT')", "MAX.match(task)"),
    ("RULES = {'eur': Approval(role='finance', quorum=LIMIT)}", "RULES['eur']"),
    ("class Caps:\n    eur = LIMIT", "Caps.eur"),
    ("class Cap(enum.IntEnum):\n    EUR = LIMIT", "Cap.EUR"),
    ("@dataclasses.dataclass(frozen=True, slots=True)\nclass Caps:\n    eur: int\ncaps = Caps(LIMIT)", "caps.eur"),
    ("class Caps(BaseModel):\n    eur: int\ncaps = Caps(eur=LIMIT)", "caps.eur"),
    ("", "shop_rules.MAX"),
    ("", "shop_rules.allows(task)"),
    ("from shop_rules import allows", "allows(task)"),
    ("@functools.cache\ndef allows(cents): return cents < LIMIT", "allows(task)"),
    ("allows = functools.partial(max, LIMIT)", "allows(task)"),
    ("def allows(cents, *, most=LIMIT): return cents < most", "allows(task)"),
    ("class Caps:\n    @staticmethod\n    def allows(cents): return cents < LIMIT", "Caps.allows(task)"),
    ("class Caps:\n    def __call__(self, cents): return cents < LIMIT\nallows = Caps()", "allows(task)"),
    ("", "task.is_small"),
]


@pytest.mark.parametrize("validator", [False, True], ids=["rule", "validator"])
@pytest.mark.parametrize(("setup", "rule"), THRESHOLDS)
def test_a_changed_threshold_is_other_code(write, setup, rule, validator):
    old, same, new = (digest_of(load(write(setup, rule, limit, validator))) for limit in (9, 9, 5))
    assert old == same != new


@pytest.mark.parametrize(("one", "other"), [("task < 1", "task <= 1"), ("task and 1", "task or 1")])
def test_a_changed_operator_is_other_code(write, one, other):
    assert digest_of(load(write("", one))) != digest_of(load(write("", other)))


def test_comments_and_layout_do_not_count(write):
    plain = digest_of(load(write("def allows(a): return a < 1 or a > 5", "allows(task)")))
    spread = 'def allows(a):\n    "Why."\n    # How.\n\n    return (a\n        < 1 or a > 5)'
    assert digest_of(load(write(spread, "allows(task)"))) == plain


@pytest.mark.parametrize(
    ("setup", "rule"),
    [
        ("SEEN = {}\ndef use(): SEEN[len(SEEN)] = 1", "SEEN.get(task)"),
        ("SEEN = {'a': []}\ndef use(): SEEN['a'].append(1)", "SEEN"),
        ("COUNT = 0\ndef use():\n    global COUNT\n    COUNT += 1", "COUNT"),
        ("class Stats:\n    calls = 0\ndef use(): Stats.calls += 1", "Stats.calls"),
        ("def use(): shop_rules.TABLE.update(a=1)", "shop_rules.TABLE"),
        ("class Bank:\n    def __init__(self): self.left = 1\nBANK = Bank()\ndef use(): BANK.left = 0", "BANK.left"),
        ("seen = []\ndef use(): list.append(seen, 1)", "seen"),
        ("started = time.time()\ndef use(): pass", "started"),
    ],
)
def test_a_programs_state_does_not_count(write, setup, rule):
    fresh = digest_of(load(write(setup, rule)))
    used = load(write(setup, rule))
    used["use"]()
    assert digest_of(used) == fresh


@pytest.mark.parametrize("setup", ["", "it's (no Python"])
def test_code_does_not_pass_for_the_file_that_replaced_it(write, setup):
    new = digest_of(load(write("", "task < LIMIT", 5)))
    loaded = load(write("", "task < LIMIT", 17 + len(setup)))
    write(setup, "task < LIMIT", 5)
    assert digest_of(loaded) != new


def test_a_function_is_described_alike_on_every_version_of_python(write):
    rules = load(write("one, other = lambda a: [f'{a}' for _ in a], lambda a: lambda: a", "1"))
    assert [digest(describe([each]))[:8] for each in (rules["one"], rules["other"], rules["other"](1))] == [
        "ae33f586",
        "8b5412a3",
        "146e83ed",
    ]


def test_the_hash_seed_and_the_modules_name_do_not_count(write):
    setup = "A = {'a', 'b', 'c', 'd'}\nB = list(A)\nC = {each: object() for each in A}\nD = {object(), Line}"
    path = write(setup, "task in {'w', 'x', 'y', 'z'} or (A, B, C, D, task.is_small)")
    show = "from firmloop.tools import digests, registry; print(digests.of_adapter(registry.Registry(shop.domain)))"
    here = digest_of(load(path))
    for seed in "12":
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        command = [sys.executable, "-c", f"import shop; {show}"]
        assert subprocess.check_output(command, cwd=os.path.dirname(path), env=environment, text=True).strip() == here


@sqlite_only
@one_driver
def test_code_that_was_replaced_on_disk_is_older_even_if_its_runtime_is_built_later(world, write):
    old = load(write("", "1 < LIMIT", 9))["domain"]
    time.sleep(0.05)  # A file's time is coarser than the clock.
    case = world.runtime(load(write("", "1 < LIMIT", 5))["domain"]).start({}, by=ANN)
    with pytest.raises(OutdatedCode, match="--role operator"):
        world.runtime(old).approve(case.pending.id, by=ANN)
