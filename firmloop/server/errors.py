"""The server's own refusals, and the HTTP status of every refusal."""

from firmloop.cases import errors
from firmloop.cases.errors import FirmloopError

_RETRY_SECONDS = 5


class Misconfigured(FirmloopError):
    """A setting of the server is wrong."""


class Unauthenticated(FirmloopError):
    """The caller has not shown who they are."""


class Unavailable(FirmloopError):
    """Identities cannot be checked just now."""

    def __init__(self, message: str, seconds: int = _RETRY_SECONDS) -> None:
        super().__init__(message)
        self.seconds = seconds


class TooManyRequests(FirmloopError):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many requests. Try again in {seconds} s.")
        self.seconds = seconds


_STATUS: dict[type[FirmloopError], int] = {
    Unauthenticated: 401,
    errors.NotAuthorized: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.StaleRequest: 409,
    errors.LimitExceeded: 413,
    errors.InvalidAnswer: 422,
    TooManyRequests: 429,
    errors.OutdatedCode: 503,
    errors.StoreError: 503,
    Unavailable: 503,
}


def status_of(error: FirmloopError) -> int:
    return next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 500)


def headers_of(error: FirmloopError) -> dict[str, str]:
    if isinstance(error, TooManyRequests | Unavailable):
        return {"Retry-After": str(error.seconds)}
    if isinstance(error, errors.OutdatedCode | errors.StoreError):
        return {"Retry-After": str(_RETRY_SECONDS)}
    return {"WWW-Authenticate": "Bearer"} if isinstance(error, Unauthenticated) else {}


def message_of(error: FirmloopError) -> str:
    """What a caller may be told. A store's own error names its address."""
    if not isinstance(error, errors.StoreError):
        return str(error)
    if error.case_id is None:
        return "The store cannot be reached. Try again."
    return (
        f"The store cannot be reached, and the case {error.case_id} may have been started. "
        "Repeat the call with that case_id: without it, a repeat starts a second case."
    )
