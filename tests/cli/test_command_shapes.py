"""The command line and the published schema follow the one definition of an act."""

from dataclasses import fields
from typing import get_args

import pytest
from jsonschema import Draft202012Validator
from typer.main import get_command

from firmloop.cases.commands import ACTION_FIELDS, Act, Action, act_schema
from firmloop.cli.app import build_app


@pytest.mark.parametrize("action", get_args(Action))
def test_each_action_has_a_command_with_the_fields_that_it_takes(action):
    parameters = {each.name for each in get_command(build_app()).commands[action.replace("_", "-")].params}
    offered = {each.name for each in fields(Act)} & parameters | ({"budget"} if "steps" in parameters else set())
    # `edit` names its case, and so needs no Request.
    assert offered == set(ACTION_FIELDS[action]) - ({"request"} if action == "edit" else set())


def test_the_schema_describes_each_field_and_stands_alone():
    assert list(act_schema()["properties"]) == [each.name for each in fields(Act)]
    validator = Draft202012Validator(act_schema())
    assert validator.is_valid({"action": "retry", "budget": {"steps": 400}, "key": "k"})
    assert not validator.is_valid({"action": "resolve", "performed": "yes"})
