"""Which of two versions of a domain's code is the newer, so that the older never overrules it."""

import re
import shlex
from collections.abc import Mapping
from functools import reduce

from firmloop.cases.errors import NotAuthorized, NotFound, OutdatedCode
from firmloop.cases.people import Actor
from firmloop.cases.sessions import CaseState
from firmloop.cases.time import Instant, span
from firmloop.ledger import code_versions as table
from firmloop.ledger.code_versions import CodeVersion
from firmloop.ledger.ledger import Ledger
from firmloop.policy.plan import Plan
from firmloop.tools import digests
from firmloop.tools.adapter import Adapter
from firmloop.tools.registry import Registry


class CodeVersions:
    """This process's code, beside all that the store has seen."""

    def __init__(self, ledger: Ledger, adapters: Mapping[str, Adapter]) -> None:
        # Registered on first use, so that a replay leaves no trace, but as of now, when the code was loaded.
        self._database, loaded_at = ledger.database, ledger.database_time()
        self._own = {
            name: _version_of(adapter.plan, digests.of_adapter(adapter), loaded_at - _age(adapter))
            for name, adapter in adapters.items()
        }
        self._registered: set[str] = set()

    def own(self, domain: str) -> str:
        """The id of this process's code."""
        if domain not in self._registered:
            table.register(self._database, domain, self._own[domain])
            self._registered.add(domain)
        return self._own[domain].id

    def others(self, domain: str) -> tuple[list[str], list[str]]:
        """The ids of the older code and of the newer. Code from before any was registered has the empty id."""
        own, known = self.own(domain), table.registered(self._database, domain)
        newer = [each.id for each in known.values() if _is_newer(each, known[own])]
        return ["", *(known.keys() - {own, *newer})], newer

    def check_not_outdated(self, case: CaseState) -> None:
        domain, code = case.workflow.domain, case.workflow.code
        if code in ("", own := self.own(domain)):
            return
        known = table.registered(self._database, domain)
        if code in known and _is_newer(known[code], known[own]):
            raise OutdatedCode(
                f"Newer code has worked on case {case.id}: {_named(known[code])}. This process has "
                f"{_named(known[own])}, so it leaves the case alone. Try again, on a process with the newer code. "
                f"To go back to this code, an operator runs: firmloop rollback {domain} --to {own} "
                f"--role {shlex.quote(known[own].operators)}"
            )


def _version_of(plan: Plan, code_id: str = "", loaded_at: Instant = 0) -> CodeVersion:
    effects = [step.name for step in plan.of("effect")]
    return CodeVersion(code_id, plan.version, plan.operators, loaded_at, readers=plan.readers, effects=effects)


def known_domains(ledger: Ledger, loaded: Mapping[str, Adapter]) -> dict[str, CodeVersion]:
    """Describe each domain: by the code that this process has loaded, or else by the newest in the store."""
    newest = {
        domain: reduce(lambda one, other: one if _is_newer(one, other) else other, versions)
        for domain, versions in table.by_domain(ledger.database).items()
    }
    return newest | {domain: _version_of(adapter.plan) for domain, adapter in loaded.items()}


def domains_read_by(ledger: Ledger, loaded: Mapping[str, Adapter], actor: Actor) -> list[str]:
    """List the domains whose `readers=` names one of the actor's roles."""
    known = known_domains(ledger, loaded) if actor.roles else {}
    return [domain for domain, code in known.items() if any(map(actor.holds, code.readers))]


def roll_back(ledger: Ledger, domain: str, code_id: str, by: Actor) -> None:
    """Make this code the domain's newest."""
    if by.tenant is not None:
        raise NotAuthorized(
            f"{by.name} may not roll code back: all tenants share it, so that needs an operator with no tenant."
        )
    known = table.registered(ledger.database, domain)
    if code_id not in known:
        choices = ", ".join(map(_named, sorted(known.values(), key=lambda each: each.registered_at))) or "none"
        raise NotFound(f"No code {code_id!r:.80} has run cases of {domain!r:.80}. These have: {choices}.")
    if not by.holds(operators := known[code_id].operators):
        raise NotAuthorized(f"{by.name} may not roll {domain} back: that needs the role {operators!r}.")
    table.roll_back_to(ledger.database, domain, code_id, by.name)


def _age(adapter: Adapter) -> int:
    return span(adapter.age) if isinstance(adapter, Registry) else 0


def _is_newer(one: CodeVersion, other: CodeVersion) -> bool:
    """A rollback counts first, then `version=` if both are numbers, and then which was registered later."""
    if one.rollbacks != other.rollbacks:
        return one.rollbacks > other.rollbacks
    ours, theirs = _numbers(one.version), _numbers(other.version)
    if ours and theirs and ours != theirs:
        return ours > theirs
    return (one.registered_at, one.id) > (other.registered_at, other.id)


def _numbers(version: str) -> list[int]:
    is_numeric = re.fullmatch(r"v?[0-9]+([.-][0-9]+)*", version.strip(), re.IGNORECASE)
    return [int(part) for part in re.findall("[0-9]+", version)] if is_numeric else []


def _named(code: CodeVersion) -> str:
    return f"version {code.version} ({code.id})"
