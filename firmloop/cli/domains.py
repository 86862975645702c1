"""Loading the domains that a person names. A name that only the store holds is never imported."""

import os
import sys
from functools import reduce
from importlib import import_module
from typing import Any

from firmloop.cases.errors import DomainError
from firmloop.tools.adapter import Adapter
from firmloop.tools.domain import Domain

Loaded = Domain | Adapter
DATAFIX = "datafix"


def specs(given: list[str] | None) -> list[str]:
    """Those given, else those in FIRMLOOP_DOMAINS. Commas or spaces part them."""
    return " ".join(given or [os.environ.get("FIRMLOOP_DOMAINS", "")]).replace(",", " ").split()


def named(given: list[str] | None) -> list[Loaded]:
    loaded = [domain for spec in dict.fromkeys(specs(given)) for domain in _load_all(spec)]
    return list({id(domain): domain for domain in loaded}.values())


def with_datafix(loaded: list[Loaded]) -> list[Loaded]:
    return loaded if DATAFIX in map(name_of, loaded) else [*loaded, load(DATAFIX)]


def name_of(domain: Loaded) -> str:
    return domain.name if isinstance(domain, Domain) else domain.plan.name


def load(spec: str) -> Loaded:
    first, *others = _load_all(spec)
    if others:
        raise DomainError(f"{spec} holds several domains. Name one of them here, and give the list to --domain.")
    return first


def _load_all(spec: str) -> list[Loaded]:
    """`datafix`, or `module:attribute`: a domain, a list of them, or a function of no arguments that returns either."""
    if spec.strip().lower() == DATAFIX:
        from firmloop.domains.datafix import datafix

        return [datafix]
    module, _, attribute = spec.strip().rpartition(":")
    if not module or not attribute:
        raise DomainError(f"{spec!r:.200} is not a domain. Write datafix or module:attribute, such as refunds:domain.")
    if (here := os.getcwd()) not in sys.path:
        sys.path.insert(0, here)
    module = module.removesuffix(".py").replace("\\", "/").removeprefix("./").replace("/", ".")
    try:
        found: object = reduce(getattr, attribute.split("."), import_module(module))
        if callable(found) and not isinstance(found, Loaded):
            found = found()
    except (Exception, SystemExit) as error:
        raise DomainError(f"The domain {spec} cannot be loaded: {type(error).__name__}: {error}") from error
    listed: list[Any] = list(found) if isinstance(found, list | tuple) and found else [found]
    if not all(isinstance(each, Loaded) for each in listed):
        raise DomainError(f"{spec} is a {type(found).__name__}, not a Domain or a function that returns one.")
    return listed
