"""CSV files in which text stays text when a spreadsheet opens them."""

import csv
import io
import json
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from fastapi import Response

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")  # noqa: RUF001


def csv_file(name: str, lines: Iterable[Iterable[Any]]) -> Response:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, line) for line in lines)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    # The byte order mark makes Excel read it as UTF-8.
    return Response(text.getvalue().encode("utf-8-sig", "backslashreplace"), headers=headers, media_type="text/csv")


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) else value
    return value if value is None or type(value) in (int, float, Decimal) else json.dumps(value, ensure_ascii=False)
