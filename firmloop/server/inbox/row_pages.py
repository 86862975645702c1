"""All the rows of a Request's preview: a page at a time, or as one CSV file."""

from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from firmloop.cases.errors import NotFound
from firmloop.cases.values import write
from firmloop.operations.csv_export import as_text, csv_line
from firmloop.policy.requests import case_of
from firmloop.presentation.previews import Row, columns_of, read_preview
from firmloop.server.inbox.context import CurrentPage, PageContext
from firmloop.server.inbox.downloads import csv_file
from firmloop.server.inbox.outcomes import requested_event
from firmloop.server.inbox.rendering import ROWS_A_PAGE

routes = APIRouter()


@routes.get("/rows")
def show(context: CurrentPage, id: str, page: Annotated[int, Query(ge=1)] = 1) -> Response:
    rows, start = _rows(context, id), (page - 1) * ROWS_A_PAGE
    if start >= len(rows):
        raise NotFound(f"There is no page {page}: this request shows {len(rows):,} rows.")
    shown = rows[start : start + ROWS_A_PAGE]
    return context.render("rows.html", asked=id, rows=shown, page=page, start=start, total=len(rows))


@routes.get("/rows.csv")
def download(context: CurrentPage, id: str) -> Response:
    lines = (csv_line([*map(_cell, line)]) for line in _lines(_rows(context, id)))
    return csv_file("rows.csv", ["\ufeff", "".join(lines)])


def _rows(context: PageContext, request_id: str) -> list[Row]:
    shown = requested_event(context.load_case(case_of(request_id) or request_id), request_id).data["shown"] or {}
    rows = read_preview(shown.get("preview") or shown.get("target_value") or shown.get("target")).rows
    if rows is None:
        raise NotFound("This request shows no rows.")
    return rows


def _lines(rows: list[Row]) -> Iterator[list[Any]]:
    columns = columns_of(rows)
    yield ["table", "change", *(f"{name} {side}" for name in columns for side in ("before", "after"))]
    for row in rows:
        sides = [{} if side is None else row.key | side for side in (row.before, row.after)]
        yield [row.table, row.verb, *(side.get(name) for name in columns for side in sides)]


def _cell(value: Any) -> str:
    return as_text(value) if isinstance(value, str) else "" if value is None else write(value).decode()
