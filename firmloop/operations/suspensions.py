"""The kill switch: who may suspend what, and lift it again."""

import logging
import secrets
from collections.abc import Mapping
from dataclasses import replace

from firmloop.cases.errors import Conflict, InvalidAnswer, NotAuthorized, NotFound
from firmloop.cases.people import Actor, checked_actor, checked_name
from firmloop.cases.suspensions import Suspension
from firmloop.cases.time import moment
from firmloop.cases.values import storable
from firmloop.ledger import suspensions as table
from firmloop.ledger.code_versions import CodeVersion
from firmloop.ledger.ledger import Ledger
from firmloop.loop.code_versions import known_domains
from firmloop.tools.adapter import Adapter
from firmloop.tools.domain import Domain

_LONGEST_REASON = 1000
_log = logging.getLogger("firmloop.calls")


def suspend(
    ledger: Ledger, loaded: Mapping[str, Adapter], by: Actor, reason: str, domain: str | Domain | None, tool: str | None
) -> list[Suspension]:
    by, (domain, tool) = checked_actor(by), _names(domain, tool)
    if not isinstance(reason, str) or not reason.strip():
        raise InvalidAnswer("A reason is needed, as text. Everyone whose case is held sees it.")
    # A long or odd reason must not stand between an operator and the stop.
    reason, now = storable(reason.strip().replace("\0", " "), _LONGEST_REASON), moment(ledger.now())
    roles = _operated(known_domains(ledger, loaded), by, domain, tool)
    wanted = [Suspension(secrets.token_hex(8), by.tenant, domain, tool, role, by.name, reason, now) for role in roles]
    table.add(ledger.database, wanted)
    for suspension in wanted:
        _log.warning("%s suspended %s.", by.name, suspension.subject)
    return [each for each in table.listed(ledger.database, with_lifted=False) if _is_named(each, by, domain, tool)]


def _operated(known: Mapping[str, CodeVersion], by: Actor, domain: str | None, tool: str | None) -> set[str]:
    """Return the roles under which an actor operates what they name. A misspelt name would stop nothing."""
    if not known:
        raise NotFound("No domain is loaded, and none has run a case in this store.")
    if domain is not None and domain not in known:
        raise NotFound(f"No domain {domain!r:.80} is loaded or has run a case. There are: {', '.join(known)}.")
    named = [code for name, code in known.items() if domain is None or f"{name}.".startswith(f"{domain}.")]
    roles = {code.operators for code in ([known[domain]] if domain else named)}
    if not (held := set(filter(by.holds, roles))):
        _log.warning("%s was refused a suspension.", by.name)
        raise NotAuthorized(
            f"{by.name} may not suspend this: that needs the role {' or '.join(map(repr, sorted(roles)))}."
        )
    effects = sorted({name for code in named if code.operators in held for name in code.effects})
    if tool is not None and tool not in effects:
        raise NotFound(f"There is no effect {tool!r:.80} to suspend. There are: {', '.join(effects) or 'none'}.")
    return held


def lift(
    ledger: Ledger, loaded: Mapping[str, Adapter], by: Actor, domain: str | Domain | None, tool: str | None
) -> tuple[list[Suspension], list[str]]:
    """Lift what was suspended under these very names. Returns that, and the held cases, which are now due."""
    by, (domain, tool), now = checked_actor(by), _names(domain, tool), ledger.now()
    overlapping = affecting(ledger, loaded, by, domain, tool, with_lifted=False)
    if named := [each for each in overlapping if _is_named(each, by, domain, tool)]:
        table.lift(ledger.database, [each.id for each in named], by.name, now)
    elif overlapping:
        raise _why_not_lifted(overlapping[0], by)
    else:
        _operated(known_domains(ledger, loaded), by, domain, tool)
    for suspension in named:
        _log.warning("%s lifted the suspension of %s.", by.name, suspension.subject)
    lifted = [replace(each, lifted_by=by.name, lifted_at=moment(now)) for each in named]
    return lifted, table.wake_held_cases(ledger.database, by.tenant, now)


def _why_not_lifted(suspension: Suspension, by: Actor) -> NotAuthorized | Conflict:
    if suspension.tenant != by.tenant:
        return NotAuthorized(
            f"{by.name} may not lift a suspension of every tenant: that needs an operator with no tenant."
        )
    if not by.holds(suspension.operators):
        return NotAuthorized(f"{by.name} may not lift this suspension: that needs the role {suspension.operators!r}.")
    return Conflict(
        f"What is suspended is {suspension.subject}. Lift it with the same domain and tool as it was given."
    )


def affecting(
    ledger: Ledger,
    loaded: Mapping[str, Adapter],
    by: Actor | None,
    domain: str | Domain | None,
    tool: str | None,
    *,
    with_lifted: bool,
) -> list[Suspension]:
    """List the suspensions that cover any of what is named, in an actor's tenant."""
    (domain, tool), found = _names(domain, tool), table.listed(ledger.database, with_lifted=with_lifted)
    if by is not None:
        found = [each for each in found if each.tenant in (None, checked_actor(by).tenant)]
    if domain is not None and found:
        code = known_domains(ledger, loaded).get(domain)
        found = [
            each
            for each in found
            if (
                f"{domain}.".startswith(f"{each.domain}.")
                if each.domain
                else code is None or code.operators == each.operators
            )
        ]
    return [each for each in found if tool is None or each.tool in (None, tool)]


def _is_named(suspension: Suspension, by: Actor, domain: str | None, tool: str | None) -> bool:
    covers = suspension.tenant, suspension.domain, suspension.tool
    return covers == (by.tenant, domain, tool) and by.holds(suspension.operators)


def _names(domain: str | Domain | None, tool: str | None) -> tuple[str | None, str | None]:
    domain = domain.name if isinstance(domain, Domain) else domain
    return (
        None if domain is None else checked_name("A domain's name", domain),
        None if tool is None else checked_name("A tool's name", tool),
    )
