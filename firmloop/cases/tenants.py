"""How tenants are kept apart: every id and name that a tenant chooses is stored behind that tenant's prefix.

The prefix gives each tenant its own names. What admits an actor to a case is the tenant in its first event.
"""

import hashlib
import re
import uuid

_PREFIX = re.compile("t[0-9a-f]{16}~")
_AGENTS_ID = re.compile("(call|answer)-[0-9a-f]{48}")
_RANDOM_PART, _UUID = 24, 36
PREFIX_PATTERN = f"t{'_' * 16}~%"
"""Matches any tenant's prefix, in SQL's LIKE."""


def tenant_prefix(tenant: str | None) -> str:
    return f"t{_hex(tenant)[:16]}~" if tenant else ""


def split_prefix(name: str) -> tuple[str, str]:
    """Split a stored id or name into its tenant's prefix, which may be empty, and the rest."""
    end = found.end() if (found := _PREFIX.match(name)) else 0
    return name[:end], name[end:]


def scoped_id(case_id: str, tenant: str | None) -> str:
    """Return the stored id of the case that a tenant calls `case_id`. Its own cases' stored ids stay as they are."""
    if tenant is None or case_id.startswith(prefix := tenant_prefix(tenant)):
        return case_id
    # Ids that Firmloop makes are unique without a prefix.
    is_made = _AGENTS_ID.fullmatch(case_id) or case_id[:_UUID] == _marked(case_id, tenant)
    return case_id if is_made else prefix + case_id


def chosen_id(case_id: str, tenant: str | None) -> str:
    """Undo `scoped_id`, for a message about a case that does not exist: its caller has seen no stored id."""
    return case_id.removeprefix(tenant_prefix(tenant))


def new_case_id(tenant: str | None) -> str:
    """Make a UUID, so that it can also be a thread's id. A tenant's ends in a mark by which `scoped_id` knows it."""
    made = str(uuid.uuid4())
    return made if tenant is None else _marked(made, tenant)


def _marked(case_id: str, tenant: str) -> str:
    return case_id[:_RANDOM_PART] + _hex(case_id[:_RANDOM_PART] + tenant)[: _UUID - _RANDOM_PART]


def _hex(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
