"""The page on which an operator sees who is signed in, and signs one of them out."""

import asyncio
from typing import Any

from fastapi import APIRouter, Request, Response

from firmloop.cases.errors import InvalidAnswer, NotFound
from firmloop.ledger.sessions import count_by_name
from firmloop.server.errors import status_of
from firmloop.server.inbox.cookies import Posted
from firmloop.server.inbox.rendering import page
from firmloop.server.inbox.sessions import signed_in

routes = APIRouter()
_SHOWN = 100


@routes.get("/people")
async def show(request: Request) -> Response:
    request.app.state.accounts.check_operator(await signed_in(request))
    return await asyncio.to_thread(_page, request)


@routes.post("/people")
async def sign_out(request: Request, posted: Posted) -> Response:
    actor, name = await signed_in(request), posted.get("name", "").strip()
    try:
        await asyncio.to_thread(request.app.state.accounts.sign_out, name, actor)
    except (InvalidAnswer, NotFound) as error:
        return await asyncio.to_thread(_page, request, status_of(error), error=str(error))
    return await asyncio.to_thread(_page, request, signed_out=name)


def _page(request: Request, status: int = 200, **outcome: Any) -> Response:
    people = count_by_name(request.app.state.runtime.ledger, _SHOWN, request.state.actor.tenant)
    return page(request, "people.html", status, people=people, **{"error": None, "signed_out": None, **outcome})
