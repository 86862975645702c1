-- Finds the case of a confirmation, by a hash of the tenant and of an effect's key or its receiver's reference.
CREATE TABLE firmloop_references (
    case_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    role TEXT NOT NULL,
    PRIMARY KEY (case_id, digest, role)
);
CREATE INDEX firmloop_references_digest ON firmloop_references (digest, role);
