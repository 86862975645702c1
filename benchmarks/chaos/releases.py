"""The versions of the payments domain, as plain data. Workers are built from it, and the checker judges by it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Release:
    version: int
    """The domain's `version=`."""
    quorum_from_risk: int
    """A payment of this risk or more needs two approvers."""
    legacy_settles_by: str | None
    """How a doubt about the kind "legacy" is settled. At first no key is sent, so only a person can."""

    def quorum(self, risk: int) -> int:
        return 2 if risk >= self.quorum_from_risk else 1

    def settles_by(self, kind: str) -> str | None:
        return self.legacy_settles_by if kind == "legacy" else None if kind == "no_key" else kind


KINDS = ("no_key", "idempotent", "reconcile", "transactional", "legacy")
RISKS = range(8)
RELEASES = {
    1: Release(version=1, quorum_from_risk=7, legacy_settles_by=None),
    2: Release(version=2, quorum_from_risk=6, legacy_settles_by="idempotent"),
    3: Release(version=2, quorum_from_risk=5, legacy_settles_by="reconcile"),  # Nobody changed `version=`.
}
DEPLOYS = (2, 3, 2)
"""What is rolled out after the first release, in order. The last is a rollback."""

PURCHASES, PURCHASE_ROLES = ("a", "b", "c"), ("legal", "finance")
"""The keys of a batch's children, and who approves each, in order. No release changes them."""
