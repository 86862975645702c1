"""A deterministic control loop for agents whose actions have consequences."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from firmloop.cases.allowances import Budget, Retry, SharedBudget
from firmloop.cases.artifacts import Artifact
from firmloop.cases.asking import Approval, Escalation, Interaction, InteractionType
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
    Problem,
    StaleRequest,
    StoreError,
)
from firmloop.cases.people import Actor
from firmloop.cases.sessions import Status
from firmloop.cases.values import Limits
from firmloop.cases.views import Case, Event, Message, Outcome, Request, Result, Revision
from firmloop.tools.adapter import Adapter
from firmloop.tools.domain import Domain

if TYPE_CHECKING:
    from firmloop.middleware import FirmloopMiddleware
    from firmloop.runtime.runtime import Runtime

__all__ = [
    "Actor",
    "Adapter",
    "Approval",
    "Artifact",
    "Budget",
    "Case",
    "Changed",
    "Conflict",
    "Domain",
    "DomainError",
    "Escalation",
    "Event",
    "FirmloopError",
    "FirmloopMiddleware",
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
]

# LangGraph takes about a second to import, and declaring a domain or reading an inbox does not need it.
_LAZY = {"FirmloopMiddleware": "firmloop.middleware", "Runtime": "firmloop.runtime.runtime"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LAZY:
            raise AttributeError(f"module 'firmloop' has no attribute {name!r}")
        return getattr(import_module(_LAZY[name]), name)
