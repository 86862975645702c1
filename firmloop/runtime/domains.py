"""Loading a Runtime's domains: an Adapter for each, and for the domains of their children."""

from firmloop.cases.errors import DomainError
from firmloop.tools.adapter import Adapter
from firmloop.tools.domain import Domain
from firmloop.tools.registry import Registry


def adapters_for(domains: tuple[Domain | Adapter, ...]) -> dict[str, Adapter]:
    adapters: dict[str, Adapter] = {}
    for domain in domains:
        adapter = Registry(domain) if isinstance(domain, Domain) else domain
        if not isinstance(adapter, Adapter):
            raise DomainError(f"A Runtime takes domains, not {domain!r:.80}.")
        if adapters.setdefault(adapter.plan.name, adapter) is not adapter:
            raise DomainError(f"Two domains are named {adapter.plan.name!r}.")
    return adapters


def add_child_domains(adapters: dict[str, Adapter], given: tuple[Domain | Adapter, ...]) -> frozenset[str]:
    """Load the domains that `children(of=)` names, unless one of that name is loaded. Return those that were added."""
    named, parents = set(adapters), list(given)
    for parent in parents:
        for child in getattr(parent, "child_domains", ()):
            if (child.name if isinstance(child, Domain) else child.plan.name) not in adapters:
                adapters |= adapters_for((child,))
                parents.append(child)
    return frozenset(adapters.keys() - named)
