"""What the middleware and the wrapped tools of one gate share."""

import threading
from collections.abc import Callable, Mapping
from functools import cached_property

from firmloop.integration.identity import Identify
from firmloop.ledger.agents import shared_secret
from firmloop.middleware.adapter import ToolDomain
from firmloop.middleware.records import CALL, id_prefix
from firmloop.runtime.runtime import Runtime


class Gatekeeper:
    def __init__(
        self, name: str, tools: Mapping[str, ToolDomain], identify: Identify, open_runtime: Callable[[], Runtime]
    ) -> None:
        self.name, self.tools, self.identify = name, tools, identify
        self.reads = {path for domain in tools.values() for path in domain.gate.reads or ()}
        self._open, self._opening = open_runtime, threading.Lock()
        self._runtime: Runtime | None = None

    @property
    def runtime(self) -> Runtime:
        with self._opening:
            self._runtime = self._runtime or self._open()
            return self._runtime

    @cached_property
    def secret(self) -> str:
        """The key of the seals in agents' states."""
        return shared_secret(self.runtime.ledger, "requester seal")

    def has_case(self, thread: str, case_id: str) -> bool:
        return case_id.startswith(id_prefix(CALL, self.name, thread))

    def close(self) -> None:
        with self._opening:
            if self._runtime is not None:
                self._runtime.close()
            self._runtime = None

    def __deepcopy__(self, memo: object) -> "Gatekeeper":
        """A copy of a wrapped tool stays behind the same gate."""
        return self
