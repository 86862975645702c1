"""The operators' page on which effects are suspended, and suspensions lifted."""

import asyncio

from fastapi import APIRouter, Response

from firmloop.cases.errors import FirmloopError, InvalidAnswer, NotAuthorized
from firmloop.presentation.formatting import parse_json
from firmloop.server.inbox.context import CurrentPage, PageContext

routes = APIRouter()
_SHOWN_LIFTED = 20


@routes.get("/suspensions")
def show(context: CurrentPage) -> Response:
    return _page(context)


@routes.post("/suspensions")
async def change(context: CurrentPage) -> Response:
    runtime, posted = context.runtime, context.posted
    try:
        domain, tool = _scope(posted.get("scope", ""))
        if posted.get("action") == "suspend":
            await runtime.asuspend(by=context.actor, reason=posted.get("reason", "").strip(), domain=domain, tool=tool)
        elif posted.get("action") == "lift":
            await runtime.aunsuspend(by=context.actor, domain=domain, tool=tool, wait=False)
        else:
            return await asyncio.to_thread(_page, context)
    except FirmloopError as refusal:
        return await asyncio.to_thread(_page, context, refusal)
    return context.redirect("/suspensions")


def _scope(posted: str) -> tuple[str | None, str | None]:
    match parse_json("What to suspend", posted):
        case [str() | None as domain, str() | None as tool]:
            return domain, tool
    raise InvalidAnswer("Choose what to suspend.")


def _page(context: PageContext, refusal: FirmloopError | None = None) -> Response:
    plans = [adapter.plan for adapter in context.runtime._services.adapters.values()]
    operated = [plan for plan in plans if context.actor.holds(plan.operators)]
    if not operated:
        raise NotAuthorized(f"{context.actor.name} operates no domain here, and so cannot suspend effects.")
    every = context.runtime.suspensions(by=context.actor, lifted=True)
    lifted = sorted((each for each in every if each.lifted_at), key=lambda each: each.at, reverse=True)
    return context.render(
        "suspensions.html",
        refusal,
        effects={plan.name: [step.name for step in plan.of("effect")] for plan in operated},
        lifted=lifted[:_SHOWN_LIFTED],
    )
