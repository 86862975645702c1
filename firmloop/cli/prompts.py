"""Asking the person at the terminal. Enter alone never decides anything: it leaves the Request open."""

import sys
from contextlib import suppress
from typing import Any

from firmloop.cases.asking import InteractionType
from firmloop.cases.commands import Act
from firmloop.cases.json_schema import alternatives, properties
from firmloop.cases.people import normalize_name
from firmloop.cases.views import Case, Request, to_json
from firmloop.cli import inputs, screens
from firmloop.cli.text import console, joined
from firmloop.presentation.formatting import inline, literal

_SKIP = "-"
_DECISIONS = {
    **dict.fromkeys(("a", "approve", "y", "yes"), "approve"),
    **dict.fromkeys(("r", "reject", "n", "no"), "reject"),
}
_AMENDMENTS = {"c": "changes", "changes": "changes", "e": "edit", "edit": "edit"}
_UNFOLD = {"u": "unfold", "unfold": "unfold"}


class Later(Exception):
    """The person gave no answer for now."""


def discard_typeahead() -> None:
    """Keys pressed before a Request was drawn are no answer to it."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    elif sys.stdin.isatty():
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)


def line(prompt: str, recall: str = "") -> str:
    """What the person types. The up arrow brings back `recall`, to be edited."""
    with suppress(ImportError):
        import readline

        if recall and recall == inline(recall):
            readline.add_history(recall)
    try:
        return input(f"{inline(prompt)}: ").strip()
    except EOFError:
        print()
        raise Later from None


def needed(prompt: str, recall: str = "") -> str:
    if not (text := line(prompt, recall)):
        raise Later
    return text


def pick(prompt: str, meanings: dict[str, Any]) -> Any:
    while (word := normalize_name(needed(prompt))) not in meanings:
        print("That is not one of the choices.")
    return meanings[word]


def ask(case: Case) -> Act:
    """The person's answer to the open Request or, with none, their next message."""
    discard_typeahead()
    if (request := case.pending) is None:
        return Act("send", text=needed("Your message, or Enter to leave"))
    if request.kind == "approval":
        return _decide(case, request)
    if request.kind == "resolution":
        return _resolve(request)
    return Act("answer", request.id, _answer(request))


def _decide(case: Case, request: Request) -> Act:
    amend = "[c]hanges, [e]dit, " if request.editable else ""
    unfold = "[u]nfold, " if screens.folded_arguments(request) else ""
    meanings = _DECISIONS | (_AMENDMENTS if amend else {}) | (_UNFOLD if unfold else {})
    while (decision := pick(f"[a]pprove, [r]eject, {amend}{unfold}or Enter for later", meanings)) == "unfold":
        console(sys.stdout).print(joined(screens.argument_lines(request, full=True)), soft_wrap=True)
    if decision == "approve":
        return Act("approve", request.id)
    if decision == "reject":
        return Act("reject", request.id, reason=line("Why (optional)") or None)
    name, *others = request.editable
    if others:
        name = pick(
            f"Which of {', '.join(request.editable)}", {normalize_name(each): each for each in request.editable}
        )
    if decision == "changes":
        return Act("request_changes", request.id, reason=needed("What should change"), result=name)
    value = _form(name, {}, to_json(case.results[name])["value"])
    return Act("edit", value=value, result=name, reason=line("Why (optional)") or None)


def _resolve(request: Request) -> Act:
    performed = pick("Was it performed? [y]es, [n]o, or Enter for later", inputs.YES_OR_NO)
    reason = needed("How do you know")
    text = line("What it returned (optional)") if performed else ""
    value = inputs.json_or_text("The value", text) if text else None
    return Act("resolve", request.id, value, reason, performed=performed)


def _answer(request: Request) -> Any:
    rest = f"{'' if request.required else f'{_SKIP} to skip, '}or Enter for later"
    if request.type == InteractionType.FORM:
        if not request.required and not pick(f"[f]ill it in, {rest}", {"f": True, _SKIP: False}):
            return None
        return _form("Your answer", request.schema or {}, request.value)
    is_yes_or_no = request.type in (InteractionType.CONFIRM, InteractionType.REVIEW_DIFF)
    text = needed(f"{'[y]es, [n]o' if is_yes_or_no else 'Your choice' if request.options else 'Your answer'}, {rest}")
    if text == _SKIP and not request.required:
        return None
    marked = {screens.marker(request, at): option for at, option in enumerate(request.options, 1)}
    return marked[text] if text in marked else inputs.answer_from(text, request.type, request.options, request.labels)


def _form(title: str, schema: dict[str, Any], current: Any) -> Any:
    """Field by field where the value has fields. Enter keeps a field as it is."""
    if isinstance(current, dict) and not schema.get("properties"):
        schema = {"properties": {name: {} for name in current}, "required": list(current)}
    if not schema.get("properties"):
        text = needed(f"{title}, or Enter for later", _typed(current))
        return _value(title, text, [schema], current)
    before = current if isinstance(current, dict) else {}
    if before:
        print("Enter keeps a field as it is; the up arrow brings it back to edit.")
    filled = dict(before)
    for name in properties(schema):
        hint = screens.describe_field(name, schema)
        if text := line(f"{name} ({hint})" if hint else name, _typed(before.get(name))):
            filled[name] = _value(name, text, alternatives(schema["properties"][name], schema), before.get(name))
        elif not filled and name in schema.get("required", ()):
            raise Later
    if filled == current:
        raise Later
    return filled


def _typed(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else literal(value)


def _value(name: str, text: str, forms: list[dict[str, Any]], current: Any) -> Any:
    types = [form.get("type") for form in forms]
    if text == "null" and "null" in types:
        return None
    if "string" in types or isinstance(current, str):
        return text
    if ("boolean" in types or isinstance(current, bool)) and normalize_name(text) in inputs.YES_OR_NO:
        return inputs.YES_OR_NO[normalize_name(text)]
    return inputs.json_or_text(name, text)
