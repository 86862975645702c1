-- A receiver that answered with Retry-After gets no notice before that time, from any process.
CREATE TABLE firmloop_outbox_pauses (
    subscriber TEXT PRIMARY KEY,
    paused_until BIGINT NOT NULL
);
