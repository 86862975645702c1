"""A deterministic control loop for agents whose actions have consequences."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from firmloop.cases.artifacts import Artifact
    from firmloop.cases.budgets import Budget, Retry, SharedBudget
    from firmloop.cases.errors import (
        Changed,
        Conflict,
        DomainError,
        FirmloopError,
        Invalid,
        InvalidAnswer,
        LimitExceeded,
        NotAuthorized,
        NotFound,
        NotPerformed,
        OutdatedCode,
        Problem,
        StaleRequest,
        StoreError,
    )
    from firmloop.cases.pending import Pending
    from firmloop.cases.people import Actor
    from firmloop.cases.request_types import Approval, Escalation, Interaction, InteractionType
    from firmloop.cases.sessions import Status
    from firmloop.cases.suspensions import Suspension
    from firmloop.cases.values import Limits
    from firmloop.cases.views import Case, Child, Effect, Event, Message, Outcome, Request, Result, Revision
    from firmloop.middleware import FirmloopMiddleware as FirmloopMiddleware
    from firmloop.runtime.runtime import Runtime
    from firmloop.tools.adapter import Adapter
    from firmloop.tools.domain import Domain

# FirmloopMiddleware is left out, as it needs the extra `agents`.
__all__ = [
    "Actor",
    "Adapter",
    "Approval",
    "Artifact",
    "Budget",
    "Case",
    "Changed",
    "Child",
    "Conflict",
    "Domain",
    "DomainError",
    "Effect",
    "Escalation",
    "Event",
    "FirmloopError",
    "Interaction",
    "InteractionType",
    "Invalid",
    "InvalidAnswer",
    "LimitExceeded",
    "Limits",
    "Message",
    "NotAuthorized",
    "NotFound",
    "NotPerformed",
    "Outcome",
    "OutdatedCode",
    "Pending",
    "Problem",
    "Request",
    "Result",
    "Retry",
    "Revision",
    "Runtime",
    "SharedBudget",
    "StaleRequest",
    "Status",
    "StoreError",
    "Suspension",
]

# Each name is loaded on first use, from the first of these that has it. LangGraph takes about a second to import,
# and pytest imports this package in every run.
_HOMES = (
    *("cases.errors", "cases.people", "cases.budgets", "cases.request_types", "cases.sessions", "cases.values"),
    *(
        "cases.pending",
        "cases.views",
        "cases.artifacts",
        "cases.suspensions",
        "tools.domain",
        "tools.adapter",
        "runtime.runtime",
        "middleware",
    ),
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in (*__all__, "FirmloopMiddleware"):
            raise AttributeError(f"module 'firmloop' has no attribute {name!r}")
        homes = (import_module(f"firmloop.{home}") for home in _HOMES)
        return globals().setdefault(name, next(getattr(home, name) for home in homes if hasattr(home, name)))

    def __dir__() -> list[str]:
        return __all__
