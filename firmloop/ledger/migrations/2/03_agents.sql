-- Keys that the store's processes share. No export holds them.
CREATE TABLE firmloop_secrets (
    name TEXT PRIMARY KEY,
    secret TEXT NOT NULL
);

-- The thread of a user's graph that pauses for a case, and on a server the user whose thread it is.
CREATE TABLE firmloop_paused_threads (
    case_id TEXT NOT NULL,
    thread_id TEXT NOT NULL,
    owner TEXT,
    PRIMARY KEY (case_id, thread_id)
);
CREATE INDEX firmloop_paused_threads_thread ON firmloop_paused_threads (thread_id);

-- Who has spoken in a thread of a user's graph. `thread` is a hash of its tenant and id.
CREATE TABLE firmloop_speakers (
    thread TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (thread, name)
);
