"""Files to download."""

from collections.abc import Iterable

from fastapi import Response
from fastapi.responses import StreamingResponse


def csv_file(name: str, chunks: Iterable[str]) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(chunks, headers=headers, media_type="text/csv")
