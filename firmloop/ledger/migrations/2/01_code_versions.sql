-- Each version of a domain's code that has run cases. `rollbacks` counts those of the domain up to its own.
CREATE TABLE firmloop_code_versions (
    domain TEXT NOT NULL,
    id TEXT NOT NULL,
    version TEXT NOT NULL,
    operators TEXT NOT NULL,
    registered_at BIGINT NOT NULL,
    rollbacks BIGINT NOT NULL,
    rolled_back_by TEXT,
    PRIMARY KEY (domain, id)
);

-- The newest code that has worked on a case. It is empty for one that was last run under format 1.
ALTER TABLE firmloop_cases ADD COLUMN code TEXT NOT NULL DEFAULT '';
CREATE INDEX firmloop_cases_code ON firmloop_cases (domain, code) WHERE coalesce(due_at, -1) >= 0;

-- Renewed for as long as an effect that has timed out is still running.
ALTER TABLE firmloop_cases ADD COLUMN running_until BIGINT NOT NULL DEFAULT 0;

-- Every commit of format 1 names this column. So a process of that release, which cannot know newer rules, cannot write.
ALTER TABLE firmloop_cases RENAME COLUMN updated_at TO changed_at;
