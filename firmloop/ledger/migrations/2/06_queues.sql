-- The permits that cases hold: an `exclusive=` key has one, and a parent has one for each child that may run at once.
CREATE TABLE firmloop_holds (
    queue TEXT NOT NULL,
    permit INTEGER NOT NULL,
    case_id TEXT NOT NULL,
    PRIMARY KEY (queue, permit)
);
CREATE INDEX firmloop_holds_case ON firmloop_holds (case_id);

-- The cases that wait for a permit, or for their children. They need no timer.
CREATE TABLE firmloop_waiters (
    case_id TEXT PRIMARY KEY,
    queue TEXT NOT NULL,
    permits INTEGER NOT NULL,
    since BIGINT NOT NULL
);
CREATE INDEX firmloop_waiters_queue ON firmloop_waiters (queue, since, case_id);

-- A commit after which someone in a queue may be able to go on leaves a row here, for any worker.
CREATE TABLE firmloop_wakeups (
    id TEXT PRIMARY KEY,
    queue TEXT NOT NULL
);

-- `sealed` is set when the parent takes its children's results, and keeps them from being reopened.
CREATE TABLE firmloop_children (
    case_id TEXT PRIMARY KEY,
    group_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    ended INTEGER NOT NULL,
    sealed INTEGER NOT NULL
);
CREATE INDEX firmloop_children_group ON firmloop_children (group_id, position);
CREATE INDEX firmloop_children_unended ON firmloop_children (group_id, position) WHERE ended = 0;
