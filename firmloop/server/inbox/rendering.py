"""Turning templates into pages. All that a template prints is escaped, with its invisible characters spelt out."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from firmloop.cases.changes import MAX_CHANGES
from firmloop.cases.views import to_json
from firmloop.presentation import formatting, previews
from firmloop.server.inbox import cookies


def address(request: Request, path: str, **query: object) -> str:
    """Ids go in the query, since one may be `..` or hold a slash."""
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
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
        typed=[text for name, text in posted.items() if _is_typed(name) and text.strip()],
        **shown,
    )
    response = HTMLResponse(html, status)
    if not cookies.read(request, "csrf"):
        cookies.write(request, response, "csrf", csrf, None)
    return response


def _is_typed(name: str) -> bool:
    return name.partition("/")[0] in ("reason", "text", "value") and not name.endswith(":")


def exceeds(value: Any, most: int) -> bool:
    """Whether a value has more than `most` parts."""
    return len(list(islice(_parts(value), most + 1))) > most


def _parts(value: Any) -> Iterator[Any]:
    yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _parts(part)


def _brief(arguments: dict[str, Any]) -> str:
    """Enough to tell one Request in a list from the next."""
    return ", ".join(f"{name} {formatting.literal(value, 60)}" for name, value in islice(_leaves("", arguments), 6))


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict):
        yield path, value
        return
    for name, part in value.items():
        yield from _leaves(f"{path}.{name}" if path else name, part)


def _tables(rows: list[previews.Row]) -> list[tuple[str, list[str], list[previews.Row]]]:
    """Each table with its columns and rows. What changes stands next to the key, where no scrolling hides it."""
    tables: dict[str, list[previews.Row]] = {}
    for row in rows:
        tables.setdefault(str(row.table), []).append(row)
    return [(name, _columns(some), some) for name, some in tables.items()]


def _columns(rows: list[previews.Row]) -> list[str]:
    groups = [*(row.key for row in rows), *(row.changed_columns for row in rows)]
    groups += [side or {} for row in rows for side in (row.before, row.after)]
    return list(dict.fromkeys(name for group in groups for name in group))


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
_templates.globals.update(TITLES=formatting.TITLES, MAX_CHANGES=MAX_CHANGES)
_templates.tests.update(exceeding=exceeds, plain=formatting.reads_as_text)
_templates.filters.update(
    brief=_brief,
    changed_lines=previews.changed_lines,
    event_summary=formatting.event_summary,
    inline=formatting.inline,
    json=to_json,
    length_of_time=formatting.length,
    literal=formatting.literal,
    outer_space_note=formatting.outer_space_note,
    preview=previews.read_preview,
    escaped_json=formatting.escaped_json,
    stamp=formatting.stamp,
    tables=_tables,
    time_left=formatting.time_left,
)
