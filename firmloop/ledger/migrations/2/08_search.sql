-- What a case or an effect can be found by. terms.py says what each row holds.
CREATE TABLE firmloop_terms (
    case_id TEXT NOT NULL,
    term {bytes} NOT NULL,
    seq BIGINT NOT NULL,
    since BIGINT NOT NULL,
    PRIMARY KEY (case_id, term, seq)
){without_rowid};
CREATE INDEX firmloop_terms_since ON firmloop_terms (term, since, case_id, seq);

CREATE INDEX firmloop_cases_status ON firmloop_cases (status, started_at, id);
CREATE INDEX firmloop_cases_overdue ON firmloop_cases (overdue_at) WHERE overdue_at IS NOT NULL;

-- The cost is in millionths. `hidden_from` has those who are addressed but not awaited, each between line breaks.
ALTER TABLE firmloop_inbox ADD COLUMN cost BIGINT NOT NULL DEFAULT 0;
ALTER TABLE firmloop_inbox ADD COLUMN hidden_from TEXT NOT NULL DEFAULT '';
DROP INDEX firmloop_inbox_audience;
CREATE INDEX firmloop_inbox_audience ON firmloop_inbox (audience, kind, urgency, case_id);
