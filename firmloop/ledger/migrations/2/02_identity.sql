-- Each user whom a server has let in. The source is a hash of who vouches for them.
CREATE TABLE firmloop_accounts (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    name TEXT NOT NULL,
    display_name TEXT,
    signed_out_at BIGINT
);

-- Hashes of what a source knows a user by. A provider may know them by a second one in the inbox.
CREATE TABLE firmloop_account_subjects (
    subject TEXT PRIMARY KEY,
    account TEXT NOT NULL,
    kind TEXT NOT NULL,
    UNIQUE (account, kind)
);

-- Hashes of names under which an account's user may stand in cases: each `sub`, and names that were released.
CREATE TABLE firmloop_possible_names (
    account TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (account, kind, name)
);

-- Each name, normalised, belongs to the first account that came with it.
CREATE TABLE firmloop_account_names (
    name TEXT PRIMARY KEY,
    account TEXT NOT NULL
);
CREATE INDEX firmloop_account_names_account ON firmloop_account_names (account);

-- Sign-ins to the inbox. The id is a hash of the browser's cookie, and the content is encrypted with that cookie.
CREATE TABLE firmloop_sessions (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    content TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- A health check writes a row here and takes it out again.
CREATE TABLE firmloop_probes (
    id TEXT PRIMARY KEY,
    filler {bytes} NOT NULL
);
