"""Values are written by orjson where it can, and must come out exactly as they always have."""

import dataclasses
import gc
import json
import math
from collections import OrderedDict, deque, namedtuple
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum, IntEnum, StrEnum
from uuid import UUID

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, SecretStr, TypeAdapter

from firmloop import InvalidAnswer, LimitExceeded
from firmloop.cases import values
from firmloop.cases.values import ANY, as_json, decode, encode, write
from tests.support.counting import python_calls


class Line(BaseModel):
    sku: str
    price: float | None


@dataclasses.dataclass
class Box:
    held: object


class Text(str):
    pass


class Real(float):
    pass


Colour, Size, Side = Enum("Colour", {"RED": (1, "r")}), IntEnum("Size", "S"), StrEnum("Side", "LEFT")
Pair = namedtuple("Pair", "a b")
LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
JSON = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8)


@given(JSON)
@settings(max_examples=500, deadline=None)
def test_json_is_written_as_the_standard_library_writes_it(value):
    body = write(value)
    assert body == json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":")).encode()
    assert repr(as_json(body)) == repr(json.loads(body))


@pytest.mark.parametrize(
    ("value", "written"),
    [
        ([1e-5, 1.5e-7, 1e16, 0.0001, -0.0], "[1e-05,1.5e-07,1e+16,0.0001,-0.0]"),
        (1e-7, "1e-07"),
        ([1e16, 1.5e300, 1e-10], "[1e+16,1.5e+300,1e-10]"),
        (2**70, "1180591620717411303424"),
        ({10: 0, 2: 0, None: 0}, '{"10":0,"2":0,"null":0}'),
        ({"\U0001f600": 0, "\uffff": 0}, '{"\uffff":0,"\U0001f600":0}'),
        ({Side.LEFT: Text("a")}, '{"left":"a"}'),
        ([Colour.RED, Size.S, Side.LEFT, Real(1.5)], '[[1,"r"],1,"left",1.5]'),
        ([Pair(1, 2), deque([3]), {10, 9}, OrderedDict(b=1, a=2)], '[[1,2],[3],[10,9],{"a":2,"b":1}]'),
        ([Decimal("1.50"), date(2030, 1, 2)], '["1.50","2030-01-02"]'),
        (datetime(2030, 1, 2, tzinfo=UTC), '"2030-01-02T00:00:00Z"'),
        ([UUID(int=1), b"a"], '["00000000-0000-0000-0000-000000000001",{"$bytes":"YQ=="}]'),
        (Box(Line(sku="a", price=None)), '{"held":{"price":null,"sku":"a"}}'),
    ],
)
def test_each_type_keeps_its_stored_form(value, written):
    assert write(value).decode() == written
    assert write([value, None, 1e-9]).decode() == f"[{written},null,1e-09]"
    assert write([value, 2**64]).decode() == f"[{written},{2**64}]"


def test_an_iterator_is_written_whole():
    assert write([Box(iter([1, 2])), None, {1: 1}]) == b'[{"held":[1,2]},null,{"1":1}]'


@pytest.mark.parametrize(
    "bad", [math.nan, -math.inf, Real("nan"), Decimal("NaN"), "\ud800", SecretStr("a"), 10**5000], ids=type
)
@pytest.mark.parametrize("holder", [lambda bad: {"held": bad}, Box])
def test_what_cannot_be_stored_is_refused_by_its_place(bad, holder):
    with pytest.raises(InvalidAnswer, match=r"value\[1\]\.held "):
        write([None, holder(bad)])


def test_a_limit_on_depth_may_be_high():
    value = json.loads("[" * 220 + "]" * 220)
    assert decode("value", encode("value", value, ANY, 1000, 220), ANY) == value
    with pytest.raises(LimitExceeded, match="more than 219 deep"):
        encode("value", value, ANY, 1000, 219)


def test_plain_rows_are_not_walked_by_calls_in_python():
    def calls(rows):
        value = [{"id": number, "note": None, "tags": ["a", 1.5]} for number in range(rows)]
        return python_calls(values, lambda: encode("value", value, ANY, 1 << 20, 64))

    assert calls(1000) == calls(10)


def test_a_large_value_is_read_without_collections_and_the_collector_is_left_as_it_was():
    schema, body = TypeAdapter(list[Line]), write([{"sku": "a", "price": 1.0}] * 20_000)
    before = sum(each["collections"] for each in gc.get_stats())
    assert len(decode("lines", body, schema)) == 20_000
    assert sum(each["collections"] for each in gc.get_stats()) - before <= 2
    with pytest.raises(InvalidAnswer):
        decode("lines", body, TypeAdapter(int))
    assert gc.isenabled()
    gc.disable()
    try:
        decode("lines", body, schema)
        assert not gc.isenabled()
    finally:
        gc.enable()
