"""Firmloop's approvals, audit and once-only execution for the tools of an existing `create_agent` agent."""

try:
    import langchain.agents  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"FirmloopMiddleware needs {error.name}, which is not installed. Run: pip install 'firmloop[agents]'",
        name=error.name,
    ) from None

from firmloop.middleware.gates import Call, Gate
from firmloop.middleware.middleware import FirmloopMiddleware

__all__ = ["Call", "FirmloopMiddleware", "Gate"]
