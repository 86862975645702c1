"""Reading a person and their roles from verified claims, in the shapes that real providers send."""

from collections.abc import Iterator, Mapping
from typing import Any

from firmloop.server.errors import Unauthenticated

Claims = Mapping[str, Any]
_LONGEST_DISPLAY_NAME = 100
_OKTA_USER_ID_PREFIX = "00u"
_NAMING = "email", "upn", "preferred_username", "username", "cognito:username", "oid"


def lookup(claims: Claims, path: str) -> Any:
    """The claim at a dotted path. Each name in it may hold dots too, as a URL or a Keycloak client's id does."""
    if path in claims:
        return claims[path]
    for name, inner in claims.items():
        if path.startswith(f"{name}.") and isinstance(inner, Mapping):
            return lookup(inner, path[len(name) + 1 :])
    return None


def person_id(claims: Claims) -> tuple[str, ...]:
    """What stands for one person in both their access tokens and their ID tokens, where `sub` may differ."""
    if _has_text(claims, "tid", "oid"):  # Entra ID gives each app registration another `sub`.
        return claims["tid"], claims["oid"]
    if _has_text(claims, "cid", "uid"):  # Okta's access token has the login as `sub`, and the ID token's as `uid`.
        return (claims["uid"],)
    return (claims["sub"],) if _has_text(claims, "sub") else ()


def subs(claims: Claims) -> tuple[str, ...]:
    """The token's `sub`, and that of the person's ID tokens if it shows that too."""
    own, person = [claims["sub"]] if _has_text(claims, "sub") else [], person_id(claims)
    return tuple(dict.fromkeys([*own, *(person if len(person) == 1 else ())]))


def hides_a_sub(claims: Claims) -> bool:
    """Whether it is a token of Entra ID or an ID token of Okta. Neither shows the person's other `sub`."""
    return _has_text(claims, "tid", "oid") or str(claims.get("sub")).startswith(_OKTA_USER_ID_PREFIX)


def possible_names(claims: Claims) -> tuple[str, ...]:
    """The values of the claims that are commonly chosen to name users."""
    return tuple(claims[name] for name in _NAMING if _has_text(claims, name))


def display_name(claims: Claims) -> str | None:
    given = [claims[name] for name in ("name", "preferred_username", "email", "username") if _has_text(claims, name)]
    printable = "".join(filter(str.isprintable, " ".join(given[0].split()))) if given else ""
    return printable[:_LONGEST_DISPLAY_NAME] or None


def roles(claims: Claims, path: str) -> list[Any]:
    claim = lookup(claims, path) or []
    if isinstance(claim, str):
        # Providers send a list of one as text, and the group "Finance Interns" must not give the role "finance".
        return claim.split() if path in ("scope", "scp") else [claim]
    if isinstance(claim, dict):  # Each role with true, or with an object that says where it holds.
        return [role for role, held in claim.items() if held is True or (held and isinstance(held, dict))]
    if not isinstance(claim, list):
        raise Unauthenticated(f"The token's {path!r} claim is not a list of roles.")
    return claim


def tenant(claims: Claims, path: str) -> str:
    """Read the one tenant that a claim names. Keycloak sends an organisation as a list, or as an object's key."""
    claim = lookup(claims, path)
    named = list(claim) if isinstance(claim, list | dict) else [claim]
    if len(named) != 1 or type(named[0]) not in (str, int):
        raise Unauthenticated(f"The token's {path!r} claim must name exactly one tenant.")
    return str(named[0])


def why_no_roles(path: str, *sent: Claims) -> str:
    """Explain the lack of the claim at `path`, given all that the provider sent."""
    if any(lookup(each, f"_claim_names.{path}") or (path == "groups" and each.get("hasgroups")) for each in sent):
        return (
            f"The provider left out the {path!r} claim, as Entra ID does past 200 groups. "
            "Have it send only the groups that are assigned to this application, or use app roles."
        )
    others = sorted({other for each in sent for other in _role_like(each)} - {path})
    hint = f" It did send {', '.join(map(repr, others[:5]))}: FIRMLOOP_OIDC_ROLES_CLAIM can name one." if others else ""
    return f"The provider sent no {path!r} claim.{hint}"


def _role_like(claims: Claims, prefix: str = "") -> Iterator[str]:
    for name, value in claims.items():
        if name.lower().endswith(("role", "roles", "groups")):
            yield prefix + name
        elif isinstance(value, Mapping) and not name.startswith("_"):
            yield from _role_like(value, f"{prefix}{name}.")


def _has_text(claims: Claims, *names: str) -> bool:
    return all(isinstance(claims.get(name), str) and claims[name].strip() for name in names)
