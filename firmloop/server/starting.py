"""In which domains a client may start a case."""

from firmloop.cases.errors import NotAuthorized
from firmloop.loop.services import Services
from firmloop.tools.adapter import Adapter


def takes_tasks(adapter: Adapter) -> bool:
    return getattr(adapter, "takes_tasks", True)


def check_start(services: Services, domain: str | None) -> None:
    if not takes_tasks(adapter := services.adapter(domain)):
        raise NotAuthorized(f"A case of {adapter.plan.name} is started only by its agent.")
