"""Making an act of a posted form: what was typed, its key, and the confirmation of anything unseen."""

import hashlib
import json
from dataclasses import replace
from typing import Any

from firmloop.cases.commands import Act, Action
from firmloop.cases.errors import InvalidAnswer
from firmloop.cases.values import as_shown, write
from firmloop.presentation.confirmation import confirmation_for
from firmloop.presentation.formatting import parse_json, without_outer_line_breaks
from firmloop.server.inbox.context import CaseView, PageContext, Unconfirmed


def posted_action(context: PageContext, *offered: Action, default: str | None = None) -> Action:
    for action in offered:
        if action == context.posted.get("action", default):
            return action
    raise InvalidAnswer("The form does not say what to do. Use one of its buttons.")


def posted_act(context: PageContext, action: Action, **read: Any) -> Act:
    """Make an act from the form's plain fields, and from those that its page has `read`."""
    posted = context.posted
    plain = {
        "reason": posted.get("reason", "").strip() or None,
        "result": posted.get("result") or None,
        "text": without_outer_line_breaks(posted.get("text", "")),
        "key": posted.get("key"),
    }
    act = Act.of(action, **plain | read)
    # A page has one key. With the content in it, a second click is a repeat, and a correction is a new act.
    return replace(act, key=_digest(act)) if act.key else act


def confirmed(view: CaseView, act: Act, shown: Any = None) -> Act:
    """Return the act to send, or raise `Unconfirmed` if it would store something that the person has not seen."""
    digest, _, value = view.context.posted.get("confirmed", "").partition(" ")
    if digest == _digest(act):
        return replace(act, value=as_shown(parse_json("The form", value)))
    if (needed := confirmation_for(act, view.plan, view.state, shown)) is None:
        return act
    message = "\n".join(["Nothing has been stored yet. Correct this, or send it again if it is right.", *needed.notes])
    raise Unconfirmed(message, f"{_digest(act)} {json.dumps(needed.value)}")


def _digest(act: Act) -> str:
    return hashlib.sha256(write(act)).hexdigest()
