"""Asking the person at the terminal. Enter alone never decides anything: it leaves the Request open."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from firmloop.cases.commands import Act
from firmloop.cases.json_schema import JsonSchema, alternatives, properties, split_null
from firmloop.cases.people import normalize_name
from firmloop.cases.request_types import InteractionType
from firmloop.cases.views import Case, Request, to_json
from firmloop.cli import inputs, screens
from firmloop.cli.text import console, joined
from firmloop.presentation.formatting import inline, literal

_SKIP = "-"
_DECISIONS = {
    **dict.fromkeys(("a", "approve", "y", "yes"), "approve"),
    **dict.fromkeys(("r", "reject", "n", "no"), "reject"),
}
_BRIEF = 60


class Postponed(Exception):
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
        raise Postponed from None


def needed(prompt: str, recall: str = "") -> str:
    if not (text := line(prompt, recall)):
        raise Postponed
    return text


def pick(prompt: str, meanings: dict[str, Any]) -> Any:
    while (word := normalize_name(needed(prompt))) not in meanings:
        print("That is not one of the choices.")
    return meanings[word]


def confirm(notes: list[str]) -> bool:
    """Show what would be stored differently from how it was typed, and ask whether to send it."""
    print(*notes, sep="\n")
    discard_typeahead()
    return bool(pick("Send it like that? [y]es, [n]o, or Enter for later", inputs.YES_OR_NO))


def ask(case: Case, editable: Mapping[str, JsonSchema]) -> Act:
    """Ask for an answer to the open Request or, with none, a message. `editable` is what this person may edit."""
    discard_typeahead()
    if (request := case.pending) is None:
        return Act("send", text=needed("Your message, or Enter to leave"))
    if request.kind == "approval":
        return _decide(case, request, editable)
    if request.kind == "resolution":
        return _resolve(request)
    return Act("answer", request.id, _answer(request))


def _decide(case: Case, request: Request, editable: Mapping[str, JsonSchema]) -> Act:
    possible = {"changes": request.editable, "edit": editable, "unfold": screens.folded_arguments(request)}
    offered = [word for word, parts in possible.items() if parts]
    meanings = _DECISIONS | {typed: word for word in offered for typed in (word, word[0])}
    more = "".join(f"[{word[0]}]{word[1:]}, " for word in offered)
    while (decision := pick(f"[a]pprove, [r]eject, {more}or Enter for later", meanings)) == "unfold":
        console(sys.stdout).print(joined(screens.argument_lines(request, full=True)), soft_wrap=True)
    if decision == "approve":
        return Act("approve", request.id)
    if decision == "reject":
        return Act("reject", request.id, reason=line("Why (optional)") or None)
    names = list(possible[decision])
    name, *others = names
    if others:
        name = pick(f"Which of {', '.join(names)}", {normalize_name(each): each for each in names})
    if decision == "changes":
        return Act("request_changes", request.id, reason=needed("What should change"), result=name)
    value = _form(name, editable[name], to_json(case.results[name])["value"], is_edit=True)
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


def _form(title: str, root: JsonSchema, current: Any, *, is_edit: bool = False) -> Any:
    """Ask field by field where the value has fields. Enter takes the value that the prompt shows."""
    forms, _ = split_null(root, root)
    form = forms[0] if len(forms) == 1 else {}
    if isinstance(current, dict) and not form.get("properties"):
        form = {"properties": {name: {} for name in current}, "required": list(current)}
    if not (fields := properties(form)):
        return _value(title, needed(f"{title}, or Enter for later", _typed(current)), forms, current)
    if is_edit and isinstance(current, dict):  # A stored value has each field that it does not omit on purpose.
        fields = {name: schema for name, schema in fields.items() if name in current}
    defaults = {name: each["default"] for name, each in fields.items() if isinstance(each, dict) and "default" in each}
    before = defaults | (current if isinstance(current, dict) else {})
    if before:
        print("Enter keeps the value in brackets; the up arrow brings it back to edit.")
    typed = {}
    for name, schema in fields.items():
        hint = screens.describe_field(name, form, root)
        prompt = name + (f" ({hint})" if hint else "")
        prompt += f" [{literal(before[name], _BRIEF)}]" if name in before else ""
        if text := line(prompt, _typed(before.get(name))):
            typed[name] = _value(name, text, alternatives(schema, root), before.get(name))
        elif not typed and current is None and name in form.get("required", ()):
            raise Postponed
    if before | typed == current:
        raise Postponed
    if not typed:
        pick("[s]end it as it is, or Enter for later", {"s": True, "send": True})
    return before | typed


def _typed(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else literal(value)


def _value(name: str, text: str, forms: list[dict[str, Any]], current: Any) -> Any:
    types = [form.get("type") for form in forms]
    if text == "null" and "null" in types:
        return None
    if "string" in types or (isinstance(current, str) and not any(types)):
        return text
    if ("boolean" in types or isinstance(current, bool)) and normalize_name(text) in inputs.YES_OR_NO:
        return inputs.YES_OR_NO[normalize_name(text)]
    return inputs.json_or_text(name, text)
