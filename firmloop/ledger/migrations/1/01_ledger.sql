-- Times are microseconds since 1970 UTC.

-- One row for each case: the fold of its events, and what is needed to find it.
CREATE TABLE firmloop_cases (
    id TEXT PRIMARY KEY,
    domain TEXT NOT NULL,
    status TEXT NOT NULL,
    seq BIGINT NOT NULL,
    started_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    due_at BIGINT,
    overdue_at BIGINT,
    leased_until BIGINT NOT NULL DEFAULT 0,
    pickups INTEGER NOT NULL DEFAULT 0,
    salt TEXT NOT NULL,
    state TEXT NOT NULL
);
CREATE INDEX firmloop_cases_due ON firmloop_cases (domain, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX firmloop_cases_started ON firmloop_cases (started_at, id);

CREATE TABLE firmloop_events (
    case_id TEXT NOT NULL,
    seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    decision BIGINT NOT NULL,
    kind TEXT NOT NULL,
    actor TEXT,
    data TEXT NOT NULL,
    content TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (case_id, seq)
);

-- Business content, apart from the chain so that it can be erased.
CREATE TABLE firmloop_payloads (
    case_id TEXT NOT NULL,
    ref TEXT NOT NULL,
    body {bytes} NOT NULL,
    PRIMARY KEY (case_id, ref)
);

-- One row for each user and role that an open Request is for.
CREATE TABLE firmloop_inbox (
    case_id TEXT NOT NULL,
    seq BIGINT NOT NULL,
    audience TEXT NOT NULL,
    urgency BIGINT NOT NULL,
    domain TEXT NOT NULL,
    kind TEXT NOT NULL,
    PRIMARY KEY (case_id, seq, audience)
);
CREATE INDEX firmloop_inbox_audience ON firmloop_inbox (audience, urgency, case_id);

-- One row for each user and role that may read a case. It only finds cases: the folded state admits to them.
CREATE TABLE firmloop_readers (
    case_id TEXT NOT NULL,
    reader TEXT NOT NULL,
    since BIGINT NOT NULL,
    PRIMARY KEY (case_id, reader)
);
CREATE INDEX firmloop_readers_since ON firmloop_readers (reader, since, case_id);

-- What shared budgets have used, in millionths.
CREATE TABLE firmloop_counters (
    name TEXT PRIMARY KEY,
    drawn BIGINT NOT NULL
);

-- Each commit copies the events that a subscriber wants into the outbox.
CREATE TABLE firmloop_subscriptions (
    kind TEXT NOT NULL,
    subscriber TEXT NOT NULL,
    PRIMARY KEY (kind, subscriber)
);

CREATE TABLE firmloop_outbox (
    subscriber TEXT NOT NULL,
    case_id TEXT NOT NULL,
    seq BIGINT NOT NULL,
    kind TEXT NOT NULL,
    due_at BIGINT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (case_id, seq, subscriber)
);
CREATE INDEX firmloop_outbox_due ON firmloop_outbox (subscriber, due_at);

-- Who has run each thread of a LangGraph server. Some servers let only a thread's creator delete it.
CREATE TABLE firmloop_threads (
    case_id TEXT NOT NULL,
    owner TEXT NOT NULL,
    PRIMARY KEY (case_id, owner)
);

-- How an identity provider spelt each name when it first signed in, as hashes. Another spelling is another person.
CREATE TABLE firmloop_spellings (
    name TEXT PRIMARY KEY,
    spelling TEXT NOT NULL
);
