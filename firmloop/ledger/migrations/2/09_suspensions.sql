-- Every suspension there has been. An empty tenant, domain or tool stands for all. With no domain, it covers the
-- domains whose operators have the role in `operators`.
CREATE TABLE firmloop_suspensions (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    domain TEXT NOT NULL,
    tool TEXT NOT NULL,
    operators TEXT NOT NULL,
    suspended_by TEXT NOT NULL,
    reason TEXT NOT NULL,
    at BIGINT NOT NULL,
    lifted_by TEXT,
    lifted_at BIGINT
);
CREATE UNIQUE INDEX firmloop_suspensions_in_force ON firmloop_suspensions (tenant, domain, tool, operators)
    WHERE lifted_at IS NULL;

-- The roles with which each user last came to a server, so that a Request can be reassigned to them by name.
CREATE TABLE firmloop_last_roles (
    name TEXT PRIMARY KEY,
    roles TEXT NOT NULL
);
