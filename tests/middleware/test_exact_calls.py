"""An approved call reaches its tool exactly as it does with no gate."""

import dataclasses
import itertools
import uuid
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from typing import Annotated, Any, Literal

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis_jsonschema import from_schema
from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool, StructuredTool, tool
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, create_model

from firmloop import Domain, Runtime
from tests.middleware.shop import ANN, BO, CY, FINANCE, Shop, approving, asked, own_graph, then_done, told

_NUMBERS = itertools.count()
EXAMPLES = settings(
    max_examples=20, phases=[Phase.generate], deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)


def exactly(value):
    """A value with all that `==` overlooks: types, the order of keys, and which fields were set."""
    if isinstance(value, BaseModel):
        return type(value), sorted(value.model_fields_set), exactly(dict(value))
    if isinstance(value, dict):
        return [(key, exactly(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return type(value), [exactly(item) for item in value]
    return type(value), value if isinstance(value, set | SecretStr) else repr(value)


def calling(arguments):
    return AIMessage("", tool_calls=[{"name": "act", "args": arguments, "id": "x"}])


def compare(folder, schema, arguments):
    """Call a tool with no gate, through each kind of gate, and as the effect of a Domain."""
    got = []
    act = StructuredTool(name="act", description="Act.", args_schema=schema, func=lambda **it: got.append(exactly(it)))
    shop = Shop(f"sqlite:///{folder / 'firmloop.db'}", folder)

    def new_thread():
        return {"configurable": {"thread_id": f"t{next(_NUMBERS)}"}}

    own_graph(then_done(calling(arguments)), [act]).invoke({"messages": ["Act"]}, new_thread())
    assert len(got) == 1
    with shop.gated({"act": FINANCE}) as gate:
        config = new_thread()
        request = shop.open_by("tool_node", calling(arguments), gate=gate, tools=[act]).request(config=config)
        shop.resume(approving(request), config=config)
        request = shop.open(calling(arguments), gate=gate, tools=[act]).request(config=new_thread())
    with shop.gated({"act": FINANCE}, tools=[act]) as elsewhere:
        elsewhere.runtime.approve(request["id"], by=BO)
    domain = Domain(f"acts-{next(_NUMBERS)}", goal="done")
    domain.effect("done", approval=FINANCE, arguments=lambda task: arguments)(act)
    with Runtime(domain, store=shop.store) as runtime:
        runtime.approve(runtime.start({}, by=ANN).pending.id, by=BO)
    assert got == got[:1] * 4


class Colour(Enum):
    RED = "red"


@dataclasses.dataclass
class Point:
    x: int
    y: int = 0


WHOLE = st.integers(-(2**63), 2**64 - 1)  # What LangGraph can checkpoint.
TEXT = st.text(max_size=4)
JSON = st.recursive(
    st.none() | st.booleans() | WHOLE | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)
# Each is a type, and the ways in which a model writes a value of it.
SCALARS = st.sampled_from(
    [
        (int, WHOLE | st.just("12")),
        (float, st.sampled_from([1, 1.0, -0.0, 1e300, 0.1])),
        (str, TEXT),
        (bool, st.booleans() | st.just("yes")),
        (bytes, TEXT),
        (Decimal, st.sampled_from(["1.10", 2, 0.1, "1E+3"])),
        (date, st.just("2027-01-05")),
        (datetime, st.sampled_from(["2027-01-05T10:00:00+02:00", "2027-01-05 10:00", 0])),
        (uuid.UUID, st.uuids().map(lambda each: each.hex)),
        (Colour, st.just("red")),
        (Literal["a", 1], st.sampled_from(["a", 1])),
        (SecretStr, TEXT),
        (set[str], st.lists(TEXT, max_size=3)),
        (tuple[int, str], st.just([1, "a"])),
        (int | str, st.sampled_from([1, "1"])),
        (Point, st.just({"x": 1})),
        (Annotated[int, AfterValidator(lambda euros: euros * 100)], WHOLE),
        (Any, JSON),
    ]
)
NAMES = ["zone", "amount", "key", "model", "task", "now", "case_id", "arguments", "id"]


@st.composite
def shuffled(draw, values):
    return dict(draw(st.permutations(list(draw(values).items()))))


@st.composite
def models(draw, types, aliases=True):
    fields, required, optional = {}, {}, {}
    for name in draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True)):
        # In a Domain, an effect's `key` that is left out is given the idempotency key.
        (annotation, values), is_optional = draw(types), name != "key" and draw(st.booleans())
        alias = f"{name}Alias" if aliases and draw(st.booleans()) else None
        fields[name] = annotation, Field(None if is_optional else ..., alias=alias, exclude=aliases and is_optional)
        (optional if is_optional else required)[alias or name] = values
    config = ConfigDict(extra=draw(st.sampled_from(["ignore", "allow"])))
    model = create_model("Arguments", __config__=config, **fields)
    return model, shuffled(
        st.fixed_dictionaries(required, optional={**optional, "unlisted": JSON} if aliases else optional)
    )


def containing(types):
    return st.one_of(
        types.map(lambda it: (list[it[0]], st.lists(it[1], max_size=2))),
        types.map(lambda it: (dict[str, it[0]], st.dictionaries(TEXT, it[1], max_size=3))),
        types.map(lambda it: (it[0] | None, st.none() | it[1])),
        models(types),
    )


@EXAMPLES
@given(data=st.data())
def test_generated_signatures(tmp_path, data):
    model, calls = data.draw(models(st.recursive(SCALARS, containing, max_leaves=3), aliases=False))
    compare(tmp_path, model, data.draw(calls))


def objects(parts):
    properties = st.dictionaries(
        st.sampled_from([*NAMES, "a.b", "$top", "from", "self-id"]), parts, min_size=1, max_size=3
    )
    return properties.map(lambda each: {"type": "object", "properties": each, "additionalProperties": False})


LEAVES = st.sampled_from(
    [
        {"type": "boolean", "default": True},
        {"type": "string", "default": None},
        {"type": "integer", "minimum": 2**63, "maximum": 2**64 - 1},
        {"type": "number", "minimum": -1e9, "maximum": 1e9},
        {"anyOf": [{"type": "string"}, {"type": "null"}], "default": None},
        {"enum": ["a", 1, None]},
        {"type": "object", "maxProperties": 3, "additionalProperties": {"enum": [1, -1]}},
    ]
)


@EXAMPLES
@given(data=st.data())
def test_generated_json_schemas(tmp_path, data):
    def around(parts):
        return objects(parts) | parts.map(lambda each: {"type": "array", "items": each, "maxItems": 2})

    schema = data.draw(objects(st.recursive(LEAVES, around, max_leaves=3)))
    compare(tmp_path, schema, data.draw(shuffled(from_schema(schema))))


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"pattern": r"^[\p{L}\p{N} ]+$"}, "Café 2", "a!"),
        ({"pattern": r"^(?<year>\d{4})\-$"}, "2027-", "27-"),
        ({"pattern": r"(?i)^(?P<word>a)\Z"}, "A", "b"),
        ({"type": "number", "multipleOf": 0.01}, 19.99, 19.999),
        ({"type": "string", "nullable": True}, None, 1),
        ({"type": "number", "minimum": 0, "exclusiveMinimum": True}, 0.5, 0),
        ({"type": "array", "items": [{"type": "string"}]}, ["a"], "a"),
        ({"type": "object", "required": True, "description": None}, {}, 1),
        ({"type": "any", "maxLength": 1}, "a", "ab"),
        ({"anyOf": [{"$ref": "#"}, {"pattern": r"^\p{Lu}$", "type": "string"}]}, {"value": "É"}, {"value": "é"}),
    ],
)
def test_schemas_as_real_servers_write_them(shop, tmp_path, schema, good, bad):
    whole = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "properties": {"value": schema},
    }
    compare(tmp_path, whole, {"value": good})
    act = StructuredTool(name="act", description="Act.", args_schema=whole, func=dict)
    (message,) = told(shop.open(calling({"value": bad}), gate=shop.gated({"act": FINANCE}), tools=[act]).say())
    assert "act.value" in message.content


class Changes(BaseModel):
    name: str | None = None
    email: str | None = None
    id: uuid.UUID = Field(default_factory=uuid.uuid4)
    hidden: int = Field(0, exclude=True)


def test_the_approver_sees_the_calls_order_and_which_values_are_defaults(shop):
    @tool
    def act(changes: list[Changes], sort: dict[str, int], cc: str = None, **kwargs) -> str:  # noqa: RUF013
        """Act."""
        shop.bank.add(changes[0].model_dump(mode="json", exclude_unset=True), list(sort))

    call = {"sort": {"z": 1, "a": 1}, "changes": [{"name": "Kim", "hidden": 9}]}
    request = shop.open(calling(call), gate=shop.gated({"act": FINANCE}), tools=[act]).request()
    shown = request["arguments"]
    assert list(shown) == ["sort", "changes", "cc"] and list(shown["sort"]) == ["z", "a"]
    assert request["defaults"] == ["changes[0].email", "cc"] and shown["changes"][0]["hidden"] == 9

    edited = {**shown, "changes": [{**shown["changes"][0], "name": "Kay"}]}
    (again,) = asked(shop.resume(approving(request, "edit", value=edited)))
    shop.resume(approving(again), by=CY)
    assert shop.bank.entries == [({"name": "Kay", "id": shown["changes"][0]["id"]}, ["z", "a"])]


def test_a_tool_class_with_no_schema_shows_all_that_it_gets(shop):
    class Act(BaseTool):
        name: str = "act"
        description: str = "Act."

        def _run(self, cents: int, **more):
            shop.bank.add(cents, more)

    call = {"cents": "5", "force": True}
    request = shop.open_by("tool_node", calling(call), gate=shop.gated({"act": FINANCE}), tools=[Act()]).request()
    shop.resume(approving(request))
    assert request["arguments"].items() >= call.items() and shop.bank.entries == [("5", {"force": True})]
