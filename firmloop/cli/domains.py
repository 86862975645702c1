"""Loading the domains that a person names. A name that only the store holds is never imported."""

import os
import re
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from firmloop.cases.errors import DomainError
from firmloop.tools.adapter import Adapter
from firmloop.tools.domain import Domain

Loaded = Domain | Adapter
DATAFIX = "datafix"
_SPACE_AFTER_A_SPEC = re.compile(r"(:[\w.]+|\.py|^datafix)\s+")


def specs(given: list[str] | None) -> list[str]:
    """Those given, else those in FIRMLOOP_DOMAINS. Commas part them, and so do spaces that are not within a path."""
    text = ",".join(given or [os.environ.get("FIRMLOOP_DOMAINS", "")])
    return [spec.strip() for spec in _SPACE_AFTER_A_SPEC.sub(r"\1,", text).split(",") if spec.strip()]


def is_code(spec: str) -> bool:
    """As opposed to a domain's name."""
    return ":" in spec or spec.strip().endswith(".py")


def named(given: list[str] | None) -> list[Loaded]:
    loaded = [domain for spec in dict.fromkeys(specs(given)) for domain in _load_all(spec)]
    return list({id(domain): domain for domain in loaded}.values())


def with_datafix(loaded: list[Loaded]) -> list[Loaded]:
    return loaded if DATAFIX in map(name_of, loaded) else [*loaded, load(DATAFIX)]


def to_keep_moving(given: list[str] | None) -> list[Loaded]:
    """A worker or server for other domains has no database for datafix, and would fail the cases of it that it took."""
    loaded = named(given)
    return with_datafix(loaded) if not loaded or os.environ.get("FIRMLOOP_DATAFIX_DB") else loaded


def name_of(domain: Loaded) -> str:
    return domain.name if isinstance(domain, Domain) else domain.plan.name


def find(name_or_spec: str, given: list[str] | None) -> Loaded:
    """Return the domain of this name among those given or in FIRMLOOP_DOMAINS, or else load it as code."""
    loaded = [] if is_code(name_or_spec) else named(given)
    return {name_of(each): each for each in loaded}.get(name_or_spec.strip()) or load(name_or_spec)


def load(spec: str) -> Loaded:
    first, *others = _load_all(spec)
    if others:
        spec = spec.strip()
        variables = _domains_in(_import(spec)).values() if spec.endswith(".py") else ()
        choices = " or ".join(f"{spec}:{variable}" for variable in variables) or "module:attribute"
        raise DomainError(f"{spec} holds several domains. Name one, as {choices}")
    return first


def _load_all(spec: str) -> list[Loaded]:
    """`datafix`, `file.py`, or `module:attribute`: a domain, a list of them, or a function that returns either."""
    spec = spec.strip()
    if spec.lower() == DATAFIX:
        from firmloop.domains.datafix import datafix

        return [datafix]
    place, _, attribute = (spec, "", "") if spec.endswith(".py") else spec.rpartition(":")
    if not place or spec.endswith(":"):
        likely = f"{spec}.py" if os.path.isfile(f"{spec}.py") else "refunds.py or refunds:domain"
        raise DomainError(f"{spec!r:.200} is not a domain. Write a file or module:attribute, such as {likely}.")
    try:
        found = attribute_of(place, attribute) if attribute else list(_domains_in(_import(place)))
        if callable(found) and not isinstance(found, Loaded):
            found = found()
    except (Exception, SystemExit) as error:
        raise DomainError(f"The domain {spec} cannot be loaded: {type(error).__name__}: {error}") from error
    if found == [] and not attribute:
        raise DomainError(f"{spec} holds no Domain. If a function makes it, write {spec}:FUNCTION.")
    listed: list[Any] = list(found) if isinstance(found, list | tuple) and found else [found]
    if not all(isinstance(each, Loaded) for each in listed):
        raise DomainError(f"{spec} is a {type(found).__name__}, not a Domain or a function that returns one.")
    return listed


def attribute_of(place: str, attribute: str) -> object:
    found: object = reduce(getattr, attribute.split("."), _import(place))
    return found


def _domains_in(module: ModuleType) -> dict[Domain, str]:
    """Return each domain of a module, with a variable that holds it."""
    return {each: variable for variable, each in vars(module).items() if isinstance(each, Domain)}


def _import(place: str) -> ModuleType:
    """A module by its name or its file. A file can import its neighbours, as it could if it were run."""
    _search(Path.cwd())
    if not place.endswith(".py"):
        return import_module(place.replace("\\", "/").removeprefix("./").replace("/", "."))
    file = Path(place.replace("\\", "/")).expanduser().resolve(strict=True)
    root = next(folder for folder in file.parents if not (folder / "__init__.py").exists())
    _search(root)
    module = import_module(".".join(file.relative_to(root).with_suffix("").parts))
    if not (module.__file__ and file.samefile(module.__file__)):
        raise ImportError(f"another module is named {module.__name__}. Rename the file.")
    return module


def _search(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
