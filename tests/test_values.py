"""A value reaches the effect exactly as it was given, or is refused by name; one past a limit is refused cheaply."""

import hashlib
import json
import os
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Any
from uuid import UUID

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, SecretStr

from firmloop import Actor, Approval, Domain, Interaction, InvalidAnswer, LimitExceeded, Limits, Runtime

ANN = Actor("ann")
MIB = 1 << 20
quick = settings(
    max_examples=int(os.environ.get("FIRMLOOP_TEST_RUNS", 25)),
    derandomize="FIRMLOOP_TEST_RUNS" not in os.environ,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


class Colour(Enum):
    RED = "red"
    TWO = 2


class Record(BaseModel):
    amount: Decimal = Decimal(0)
    count: int = 0
    ratio: float = 0.0
    at: datetime = datetime(2030, 1, 1, tzinfo=UTC)
    day: date = date(2030, 1, 1)
    wait: timedelta = timedelta(0)
    colour: Colour = Colour.RED
    blob: bytes = b""
    text: str = ""
    id: UUID | None = None
    tags: set[str] = set()
    pairs: frozenset[tuple[int, str]] = frozenset()
    totals: dict[str, Decimal] = {}
    by_number: dict[int, bytes] = {}


texts = st.text(st.characters(codec="utf-8"), max_size=12) | st.sampled_from(
    ["\0", "$bytes", "\\u0000", "e\u0301", "\ufeff"]
)
integers = st.integers() | st.integers(-(10**400), 10**400)
floats = st.floats(allow_nan=False, allow_infinity=False)
decimals = st.decimals(allow_nan=False, allow_infinity=False)
offsets = st.integers(-1439, 1439).map(lambda minutes: timezone(timedelta(minutes=minutes)))
records = st.builds(
    Record,
    amount=decimals,
    count=integers,
    ratio=floats,
    at=st.datetimes(datetime(2, 1, 1), datetime(9998, 1, 1), timezones=offsets),  # noqa: DTZ001
    day=st.dates(),
    wait=st.timedeltas(timedelta(days=-(10**6)), timedelta(days=10**6)),
    colour=st.sampled_from(Colour),
    blob=st.binary(),
    text=texts,
    id=st.none() | st.uuids(),
    tags=st.sets(texts, max_size=4),
    pairs=st.frozensets(st.tuples(integers, texts), max_size=3),
    totals=st.dictionaries(texts, decimals, max_size=3),
    by_number=st.dictionaries(integers, st.binary(), max_size=2),
)


def nests(leaves, keys=texts):
    return st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3), max_leaves=8
    )


plain = st.none() | st.booleans() | integers | floats | texts
awkward = (
    st.floats() | st.decimals() | st.binary() | st.dates() | st.uuids() | st.text(st.characters(categories=["Cs"]))
)


class Pipe:
    """A value goes in as the task, through a generator, past an approval and into an effect."""

    def __init__(self, store, annotation, made=None, **options):
        domain, self.received = Domain("pipe", task=annotation, goal="sent"), []

        @domain.generate("copy")
        def repeat(task: annotation) -> annotation:
            return task if made is None else made

        @domain.effect("sent", approval=Approval())
        def send(copy: annotation) -> bool:
            self.received.append(copy)
            return True

        self.runtime = Runtime(domain, store=store, **options)

    def through(self, value):
        case = self.runtime.start(value, by=ANN)
        assert case.pending, case.reason
        shown, case = case.pending.arguments["copy"], self.runtime.approve(case.pending.id, by=ANN)
        assert shown == json.loads(case.results["copy"].stored) and case.status == "completed"
        return self.received.pop(), case.results["copy"]


@pytest.fixture
def pipe(store):
    made = []
    yield lambda *arguments, **options: made.append(Pipe(store, *arguments, **options)) or made[-1]
    for each in made:
        each.runtime.close()


def test_typed_values_survive_exactly(pipe):
    typed = pipe(Record)

    @quick
    @given(records)
    def survives(record):
        received, result = typed.through(record)
        assert received == result.value == record
        assert (received.amount.as_tuple(), received.at.utcoffset()) == (
            record.amount.as_tuple(),
            record.at.utcoffset(),
        )
        assert result.hash == hashlib.sha256(result.stored).hexdigest()

    survives()


def test_an_untyped_value_survives_or_is_refused_and_json_always_survives(pipe):
    untyped = pipe(dict[str, Any])

    @quick
    @given(nests(plain, texts.filter(lambda key: key != "$bytes")), nests(plain | awkward, texts | integers))
    def survives(json_value, any_value):
        assert untyped.through({"it": json_value})[0] == {"it": json_value}
        try:
            assert untyped.through({"it": any_value})[0] == {"it": any_value}
        except InvalidAnswer as refusal:
            assert "task" in str(refusal)

    survives()


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
def test_values_hash_alike_exactly_when_they_are_equal(pipe):
    runtime = pipe(Record).runtime

    def hashed(record):
        return runtime.start(record, by=ANN).results["copy"].hash

    @quick
    @given(records, texts)
    def alike(record, text):
        reordered = {
            "tags": (record.tags | set(range(99))) - set(range(99)),
            "totals": dict(reversed(record.totals.items())),
        }
        assert (first := hashed(record)) == hashed(record.model_copy(update=reordered))
        assert (first == hashed(record.model_copy(update={"text": text}))) == (text == record.text)

    alike()


def in_a_process(function, *arguments, **environment):
    code = f"import sys, tests.test_values as it; print(it.{function.__name__}(*sys.argv[1:]))"
    command, root = [sys.executable, "-c", code, *map(str, arguments)], Path(__file__).parents[1]
    done = subprocess.run(
        command, cwd=root, env={**os.environ, **environment}, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def hash_of_a_value_made_from_sets(store):
    words = {f"word {number}" for number in range(40)}
    record = Record(tags=words, pairs={(len(each), each) for each in words}, totals=dict.fromkeys(words, 1))
    with Pipe(store, Record).runtime as runtime:
        # The same id with a task that differed would be a Conflict.
        return runtime.start(record, by=ANN, case_id="same").results["task"].hash


def test_equal_values_hash_alike_in_every_process(tmp_path):
    store = f"sqlite:///{tmp_path / 'firmloop.db'}"
    there = {in_a_process(hash_of_a_value_made_from_sets, store, PYTHONHASHSEED=seed) for seed in "12"}
    assert there == {hash_of_a_value_made_from_sets(store)}


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (float, float("nan")),
        (float, float("-inf")),
        (Decimal, Decimal("NaN")),
        (SecretStr, SecretStr("hunter2")),
        (Any, Decimal("1.10")),
        (Any, {1: "a", "1": "b"}),
        (Any, {"$bytes": "AA=="}),
        (Any, object()),
        (str, "\ud800"),
        pytest.param(int, 10**5000, id="5000 digits"),
    ],
    ids=lambda each: ascii(each)[:12],
)
def test_a_value_that_would_not_survive_is_refused_by_name(pipe, annotation, value):
    runtime = pipe(dict[str, annotation]).runtime
    with pytest.raises(InvalidAnswer, match=r"task\.price") as refusal:
        runtime.start({"price": value}, by=ANN)
    assert "hunter2" not in str(refusal.value) and runtime.cases() == []


def nested(depth):
    value = 0
    for level in range(depth):
        value = [value] if level % 2 else {"in": value}
    return value


def test_the_default_limits_are_exact(pipe):
    untyped = pipe(Any)
    for fits, too_much in (
        ("x" * (MIB - 2), "x" * (MIB - 1)),
        ("é" * (MIB // 2 - 1), "é" * (MIB // 2)),
        (nested(64), nested(65)),
    ):
        assert untyped.through(fits)[0] == fits
        with pytest.raises(LimitExceeded, match="task"):
            untyped.runtime.start(too_much, by=ANN)
    assert len(pipe(str, made="x" * (8 * MIB - 2)).through("")[0]) == 8 * MIB - 2
    case = pipe(str, made="x" * (8 * MIB - 1)).runtime.start("", by=ANN)
    assert case.pending is None and "copy is larger than the limit of 8,388,608 bytes" in case.reason


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
def test_a_value_is_refused_exactly_when_its_json_passes_an_adjusted_limit(pipe):
    runtime = pipe(Any, limits=Limits(input_bytes=40, depth=3)).runtime

    def depth(value):
        parts = list(value.values()) if isinstance(value, dict) else value
        return 1 + max(map(depth, parts), default=0) if isinstance(parts, list) else 0

    @settings(quick, max_examples=max(quick.max_examples, 60))
    @given(st.lists(nests(plain, st.text("ab", max_size=3)), max_size=3))
    def exact(value):
        if len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()) > 40 or depth(value) > 3:
            with pytest.raises(LimitExceeded):
                runtime.start(value, by=ANN)
        else:
            assert runtime.start(value, by=ANN).results["task"].value == value

    exact()


def oversized():
    """Each is small in memory, or made before the cap, and vast once written or copied."""
    loop, doubled = [], ["x"]
    loop.append(loop)
    for _ in range(60):
        doubled = [doubled, doubled]
    long = "x" * (64 * MIB)
    return {
        "text": long,
        "bytes": bytes(64 * MIB),
        "a bytearray": bytearray(64 * MIB),
        "a key": {long: 1},
        "one text many times": ["x" * (MIB // 2)] * 10_000,
        "one key many times": [{"x" * (MIB // 2): 1}] * 10_000,
        "one number many times": [10**400] * 500_000,
        "one decimal many times": [Decimal("1" * 100_000)] * 10_000,
        "many items": [0] * (8 * MIB),
        "doubling": doubled,
        "a cycle": loop,
        "depth": nested(5000),
    }


def what_gets_past_the_limits(store):
    import resource

    import psutil

    domain = Domain("form", task=Any, goal="sent")
    domain.ask("form", name="ask")(lambda: Interaction("FORM", "Fill it in"))
    domain.effect("sent", name="send", approval=Approval())(lambda form: True)
    runtime, values, missed = Runtime(domain, store=store), oversized(), []
    asking, filled = runtime.start(0, by=ANN), runtime.answer(runtime.start(0, by=ANN).pending.id, 0, by=ANN)
    calls = {
        "task": lambda value: runtime.start(value, by=ANN),
        "answer": lambda value: runtime.answer(asking.pending.id, value, by=ANN),
        "edit": lambda value: runtime.edit(filled.id, "form", value, by=ANN),
    }
    of_text = {
        "message": lambda text: runtime.send(asking.id, text, by=ANN),
        "reason": lambda text: runtime.reject(filled.pending.id, by=ANN, reason=text),
        "key": lambda text: runtime.send(asking.id, "hello", by=ANN, key=text),
    }
    attempts = [(way, call, name) for way, call in calls.items() for name in values]
    cap = psutil.Process().memory_info().data + 48 * MIB
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    for way, call, name in [*attempts, *((way, call, "text") for way, call in of_text.items())]:
        try:
            call(values[name])
            missed.append(f"{name} as {way}: accepted")
        except LimitExceeded:
            pass
        except Exception as error:
            missed.append(f"{name} as {way}: {type(error).__name__}")
    assert [runtime.get(case.id).pending.id for case in (asking, filled)] == [asking.pending.id, filled.pending.id]
    return missed


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces this cap on memory.")
def test_input_past_a_limit_is_refused_under_a_cap_on_memory(tmp_path):
    assert in_a_process(what_gets_past_the_limits, f"sqlite:///{tmp_path / 'firmloop.db'}") == "[]"
