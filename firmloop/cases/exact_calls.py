"""The call that a LangChain tool is sent, beside the arguments that people are shown.

The two differ: people see a function's defaults and the values after validation, and stored JSON has its keys sorted.
"""

import json
from collections.abc import Collection, Mapping
from typing import Any

EXACT_CALL = "$call"
"""The entry, among an effect's stored arguments, that holds the call. There is none if the two are the same."""


def with_exact_call(shown: dict[str, Any], sent: Mapping[str, Any], defaults: list[str]) -> dict[str, Any]:
    """Return the arguments to store. `defaults` are the paths in `shown` that the call leaves out."""
    text = json.dumps(sent, ensure_ascii=False)
    if text == json.dumps(shown, ensure_ascii=False, sort_keys=True):
        return shown
    return {**shown, EXACT_CALL: {"json": text, "defaults": defaults}}


def sent_arguments(stored: Mapping[str, Any]) -> dict[str, Any]:
    sent: dict[str, Any] = json.loads(stored[EXACT_CALL]["json"]) if EXACT_CALL in stored else dict(stored)
    return sent


def shown_arguments(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments for people and rules, with keys in the order in which the tool gets them."""
    shown = {name: value for name, value in stored.items() if name != EXACT_CALL}
    ordered: dict[str, Any] = in_order_of(sent_arguments(stored), shown) if stored.get(EXACT_CALL) else shown
    return ordered


def default_paths(stored: Mapping[str, Any]) -> list[str]:
    return list(stored[EXACT_CALL]["defaults"]) if stored.get(EXACT_CALL) else []


def in_order_of(model: Any, value: Any) -> Any:
    """Return `value` with the keys of each object in the order that they have in `model`. Other keys come last."""
    if isinstance(value, dict) and isinstance(model, dict):
        return {key: in_order_of(model.get(key), value[key]) for key in {**model, **value} if key in value}
    if isinstance(value, list) and isinstance(model, list) and model:
        return [in_order_of(model[min(at, len(model) - 1)], item) for at, item in enumerate(value)]
    return value


def key_order(value: Any) -> Any:
    """Return a value's objects and lists without their contents: enough for `in_order_of`."""
    if isinstance(value, dict):
        return {key: key_order(item) for key, item in value.items()}
    items = [key_order(item) for item in value] if isinstance(value, list) else []
    return items if any(items) else 0


def without_untouched_defaults(edited: Any, shown: Any, defaults: Collection[str], path: str = "") -> Any:
    """Return an edit of the shown arguments as a call, which still leaves out each default that was not changed."""
    if isinstance(edited, dict) and isinstance(shown, dict):
        paths = {key: f"{path}.{key}" if path else key for key in edited}
        return {
            key: without_untouched_defaults(item, shown.get(key), defaults, paths[key])
            for key, item in edited.items()
            if paths[key] not in defaults or item != shown.get(key)
        }
    if isinstance(edited, list) and isinstance(shown, list):
        pairs = enumerate(zip(edited, shown, strict=False))
        kept = [without_untouched_defaults(new, old, defaults, f"{path}[{at}]") for at, (new, old) in pairs]
        return [*kept, *edited[len(shown) :]]
    return edited
