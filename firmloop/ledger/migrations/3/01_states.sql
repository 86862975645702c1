-- The fold of a case's events up to one of them. It is apart from the case's row, which every commit rewrites.
CREATE TABLE firmloop_states (
    case_id TEXT PRIMARY KEY,
    state TEXT NOT NULL
);
INSERT INTO firmloop_states SELECT id, state FROM firmloop_cases;

-- Every commit of an earlier format names this column, so a process of such a release cannot write.
ALTER TABLE firmloop_cases DROP COLUMN state;
