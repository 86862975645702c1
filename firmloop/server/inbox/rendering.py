"""Turning templates into pages. All that a template prints is escaped, with its invisible characters spelt out."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any
from urllib.parse import unquote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from firmloop.cases.changes import MAX_CHANGES, is_row
from firmloop.cases.tenants import split_prefix
from firmloop.cases.views import to_json
from firmloop.presentation import formatting, previews
from firmloop.server.inbox import cookies

ROWS_A_PAGE = 200
_WAITS = {
    "signal": "Word of {}",
    "time": "The time for {}",
    "confirmation": "Confirmation that {} went through",
    "exclusive": "Another case to finish {} on the same thing",
    "children": "Its child cases in {} to end",
    "turn": "Its turn among the children of its parent",
    "suspension": "The suspension of {} to be lifted",
}
_KEEPING_PLACE = ("/request", "/request/status", "/edit", "/rows")
"""The pages that remember, as `place`, where in the list of Requests their reader came from."""


def address(request: Request, path: str, /, **query: object) -> str:
    """Ids go in the query, since one may be `..` or hold a slash."""
    if path in _KEEPING_PLACE:
        query.setdefault("place", request.query_params.get("place"))
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")}, doseq=True)
    return f"{request.scope['root_path']}{path}?{given}".removesuffix("?")


def redirect(to: str) -> Response:
    return RedirectResponse(to, 303)


def page(request: Request, template: str, status: int = 200, /, **shown: Any) -> Response:
    csrf, posted = cookies.csrf_token(request), getattr(request.state, "posted", {})
    html = _templates.get_template(template).render(
        url=partial(address, request),
        csrf=csrf,
        actor=getattr(request.state, "actor", None),
        has_session=getattr(request.state, "has_session", False),
        state=request.state,
        was_posted=request.method == "POST",
        typed=[(_label(name), text) for name, text in posted.items() if _is_typed(name) and text.strip()],
        **shown,
    )
    response = HTMLResponse(html, status)
    if not cookies.read(request, "csrf"):
        cookies.write(request, response, "csrf", csrf, None)
    return response


def _is_typed(name: str) -> bool:
    return name.partition("/")[0] in ("reason", "text", "value") and not name.endswith(":")


def _label(name: str) -> str:
    """Name a posted field by the last word of its path."""
    return unquote(next(step for step in reversed(name.split("/")) if not step.isdecimal())).replace("_", " ")


def exceeds(value: Any, most: int) -> bool:
    """Whether a value has more than `most` parts."""
    return len(list(islice(_parts(value), most + 1))) > most


def _parts(value: Any) -> Iterator[Any]:
    yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _parts(part)


def _tables(rows: list[previews.Row]) -> list[tuple[str, list[str], list[previews.Row]]]:
    """Each table with its columns and rows."""
    tables: dict[str, list[previews.Row]] = {}
    for row in rows:
        tables.setdefault(str(row.table), []).append(row)
    return [(name, previews.columns_of(some), some) for name, some in tables.items()]


def _shown(value: Any) -> Any:
    return value if isinstance(value, Markup) else formatting.visible("" if value is None else str(value))


_templates = Environment(
    loader=PackageLoader("firmloop.server.inbox"),
    autoescape=True,
    finalize=_shown,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(TITLES=formatting.TITLES, MAX_CHANGES=MAX_CHANGES, ROWS_A_PAGE=ROWS_A_PAGE, WAITS=_WAITS)
_templates.tests.update(row=is_row, opaque=formatting.is_opaque, exceeding=exceeds, plain=formatting.reads_as_text)
_templates.filters.update(
    number="{:,}".format,
    readable_path=formatting.readable_path,
    changed_lines=previews.changed_lines,
    event_summary=formatting.event_summary,
    inline=formatting.inline,
    json=to_json,
    length_of_time=formatting.length,
    literal=formatting.literal,
    outer_space_note=formatting.outer_space_note,
    preview=previews.read_preview,
    escaped_json=formatting.escaped_json,
    sentence=lambda reason: reason.removeprefix("policy_blocked: "),
    own_id=lambda case_id: split_prefix(case_id)[1],
    stamp=formatting.stamp,
    tables=_tables,
    time_left=formatting.time_left,
)
