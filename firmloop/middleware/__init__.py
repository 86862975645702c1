"""Firmloop's approvals, audit and once-only execution for the tools of an existing LangGraph agent."""

try:
    import langchain.agents  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"FirmloopMiddleware needs {error.name}, which is not installed. Run: pip install 'firmloop[agents]'",
        name=error.name,
    ) from None

from firmloop.middleware.gates import Call, Gate
from firmloop.middleware.middleware import FirmloopMiddleware
from firmloop.middleware.state import GatedState

__all__ = ["Call", "FirmloopMiddleware", "Gate", "GatedState"]
