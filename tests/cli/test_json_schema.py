import pytest

from firmloop.cases.json_schema import alternatives, properties, split_null

TEXT, NUMBER, NULL = {"type": "string"}, {"type": "number"}, {"type": "null"}
ROOT = {
    "$defs": {"Loop": {"anyOf": [{"$ref": "#/$defs/Loop"}, TEXT]}, "a/b c": {"oneOf": [NUMBER, NULL]}},
    "definitions": {"Text": TEXT},
}


@pytest.mark.parametrize(
    ("schema", "forms"),
    [
        ({"type": ["string", "null"]}, [TEXT, NULL]),
        ({"anyOf": [{"$ref": "#/definitions/Text"}, {"$ref": "#/$defs/a~1b%20c"}]}, [TEXT, NUMBER, NULL]),
        ({"$ref": "#/$defs/Loop"}, [TEXT]),
        ({"$ref": "#/$defs/Loop/anyOf/1"}, [TEXT]),
        ({"$ref": "#/$defs/Unknown"}, [{}]),
        ({"$ref": "other.json#/definitions/Text"}, [{}]),
        (True, [{}]),
    ],
)
def test_references_are_followed_and_unions_opened(schema, forms):
    assert alternatives(schema, ROOT) == forms


def test_null_is_told_apart():
    assert split_null({"anyOf": [TEXT, NULL]}, ROOT) == ([TEXT], True)
    assert split_null(TEXT, ROOT) == ([TEXT], False)


def test_required_properties_come_first_in_their_declared_order():
    assert list(properties({"properties": dict.fromkeys("abc", TEXT), "required": ["c", "b"]})) == ["c", "b", "a"]
