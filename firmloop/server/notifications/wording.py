"""A notification as plain text for people."""

import re

from firmloop.presentation.formatting import TITLES, inline, literal, stamp
from firmloop.server.notifications.notification import Notification

_LONGEST_DETAIL = 500
_PLAIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
_EVERYONE = re.compile(r"@(?=(channel|everyone|here)\b)", re.IGNORECASE)


def title(notification: Notification) -> str:
    """Services escape a body but not always a title, and mail decodes `=?...?=` in one. So odd names stay out of it."""
    about, happened = notification.data, notification.type.partition(".")[2]
    what = TITLES[about.request.kind] if about.request else "Case"
    said = {"opened": "waiting", "expiring": "about to expire"}.get(
        happened, (about.outcome or happened).replace("_", " ")
    )
    names = " ".join(name for name in (about.domain, about.case_id) if _PLAIN.fullmatch(name))
    return f"{what} {said}: {names}" if names else f"{what} {said}"


def body(notification: Notification) -> str:
    about, request = notification.data, notification.data.request
    facts = {"Case": about.case_id, "Domain": about.domain, "Requester": about.requester, "Cause": about.cause}
    facts["Tenant"], facts["By"] = about.tenant, about.by
    if request:
        facts["About"], facts["Escalated to"] = request.subject, ", ".join(request.escalated)
        facts["Expires"] = stamp(request.expires_at) if request.expires_at else None
    facts["For"] = str(about.audience)
    for name, value in (about.details or {}).items():
        facts[name.capitalize()] = value and inline(
            value if isinstance(value, str) else literal(value), _LONGEST_DETAIL
        )
    lines = "\n".join(f"{name}: {inline(value)}" for name, value in facts.items() if value)
    # Some chat services ring a whole channel for these words even in plain text.
    return _EVERYONE.sub("@\N{WORD JOINER}", lines) + f"\n\n{about.url}"
