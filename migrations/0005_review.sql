-- What the reviewers of a run share besides their decisions, such as who has which grid open.

CREATE TABLE review_notes (
    run_id bigint PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    notes  jsonb NOT NULL
);
