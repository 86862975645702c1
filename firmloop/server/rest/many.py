"""The routes for many cases at once: deciding in bulk, and the kill switch."""

from fastapi import APIRouter, Response

from firmloop.cases import views
from firmloop.cases.errors import FirmloopError
from firmloop.cases.suspensions import Suspension
from firmloop.server import api_models
from firmloop.server.errors import message_of
from firmloop.server.rest.common import CHANGING, Caller, ServedRuntime, json_response, refusals

routes = APIRouter()


@routes.post("/answers", response_model=dict[str, api_models.Decided], responses=refusals(400, 413, 415))
async def answer_many(body: api_models.ManyAnswers, actor: Caller, runtime: ServedRuntime) -> Response:
    """Approve or reject many Requests. Each has its own outcome, and the effects run after this returns."""
    decide = runtime.aapprove_many if body.action == "approve" else runtime.areject_many
    outcomes = await decide(body.requests, actor, reason=body.reason, wait=False)
    return json_response({request_id: _decided(outcome) for request_id, outcome in outcomes.items()})


def _decided(outcome: views.Case | FirmloopError) -> dict[str, str]:
    if isinstance(outcome, FirmloopError):
        return {"error": type(outcome).__name__, "message": message_of(outcome)}
    return {"case_id": outcome.id, "status": str(outcome.status)}


@routes.get("/suspensions", response_model=list[Suspension])
def list_suspensions(actor: Caller, runtime: ServedRuntime, lifted: bool = False) -> Response:
    """The suspensions that are in force in the caller's tenant. `lifted` adds those of the past."""
    return json_response(runtime.suspensions(by=actor, lifted=lifted))


@routes.post("/suspensions", response_model=list[Suspension], responses=CHANGING)
def suspend(body: api_models.NewSuspension, actor: Caller, runtime: ServedRuntime) -> Response:
    """For operators: stop effects from being sent. With no domain or tool, all that the caller operates."""
    return json_response(runtime.suspend(actor, reason=body.reason, domain=body.domain, tool=body.tool))


@routes.post("/suspensions/lift", response_model=list[Suspension], responses=CHANGING)
def unsuspend(body: api_models.Suspended, actor: Caller, runtime: ServedRuntime) -> Response:
    """For operators: lift the suspension of this domain and tool. Its cases go on through the gate."""
    return json_response(runtime.unsuspend(actor, domain=body.domain, tool=body.tool, wait=False))
