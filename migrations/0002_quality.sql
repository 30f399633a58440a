-- Evaluations, people's decisions, the model registry and the nightly job. docs/sql.md describes the views.

ALTER TABLE runs
    ADD labels     jsonb,
    ADD evaluated  boolean NOT NULL DEFAULT false,
    -- A coordinator is evaluating it until then.
    ADD held_until timestamptz NOT NULL DEFAULT '-infinity';

CREATE INDEX runs_to_evaluate ON runs (id) WHERE NOT evaluated;

ALTER TABLE tasks
    -- The time that threads have spent on its images.
    ADD seconds  double precision NOT NULL DEFAULT 0,
    -- When it came to its stage.
    ADD ready_at timestamptz NOT NULL DEFAULT now();

-- The task that has the record's logits, and knows where its image is.
ALTER TABLE records ADD batch bigint;

CREATE TABLE evaluations (
    run_id       bigint PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    -- What needs no labels.
    profile      jsonb,
    -- As `ninefold eval --json` prints it.
    report       jsonb,
    error        text,
    evaluated_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE decisions (
    run_id   bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
    position bigint NOT NULL,
    decision jsonb NOT NULL,
    PRIMARY KEY (run_id, position)
);

-- One row.
CREATE TABLE registry (catalogue jsonb NOT NULL);
INSERT INTO registry VALUES ('{"models": [], "promotions": [], "anchor": null}');

CREATE TABLE schedules (
    name    text PRIMARY KEY,
    cron    text NOT NULL,
    plan    jsonb NOT NULL,
    next_at timestamptz NOT NULL
);

CREATE TABLE nights (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text NOT NULL,
    due_at     timestamptz NOT NULL,
    plan       jsonb NOT NULL,
    -- The candidate and its opponents, each with its role, model and run. Null until they are chosen.
    entrants   jsonb,
    submitted  boolean NOT NULL DEFAULT false,
    held_until timestamptz NOT NULL DEFAULT '-infinity',
    verdict    text CHECK (verdict IN ('pass', 'inconclusive', 'regression', 'incomplete')),
    report     jsonb,
    error      text,
    -- When its present step was first tried.
    tried_at   timestamptz,
    judged_at  timestamptz,
    UNIQUE (name, due_at)
);

CREATE INDEX nights_open ON nights (id) WHERE verdict IS NULL;

CREATE TRIGGER labels_set AFTER UPDATE OF labels ON runs FOR EACH ROW EXECUTE FUNCTION notify_change();
CREATE TRIGGER night_added AFTER INSERT ON nights FOR EACH ROW EXECUTE FUNCTION notify_change();

CREATE FUNCTION model_id(model jsonb) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT left(model->>'networks', 12) || coalesce('-' || left(model->>'calibration', 8), '')
$$;

CREATE VIEW models AS
SELECT listed->>'name' AS name, model_id(listed->'model') AS id, (listed->>'added_at')::timestamptz AS added_at,
    coalesce(listed->>'name' = catalogue->'promotions'->>-1, false) AS promoted,
    coalesce(listed->>'name' = coalesce(catalogue->>'anchor', catalogue->'promotions'->>0), false) AS anchor
FROM registry, jsonb_array_elements(catalogue->'models') AS listed;

CREATE VIEW run_quality AS
SELECT name AS run, ended_at,
    coalesce((SELECT min(models.name) FROM models WHERE models.id = model_id(spec->'model')), model_id(spec->'model')) AS model,
    (profile->'counts'->>'images')::bigint AS images,
    (profile->>'solved_share')::float8 AS solved_share,
    (profile->>'correction_rate')::float8 AS correction_rate,
    (profile->>'mean_confidence')::float8 AS mean_confidence,
    (report->>'labelled')::bigint AS labelled,
    (report->'grid_accuracy'->>'after')::float8 AS grid_accuracy,
    (report->'grid_accuracy'->>'before')::float8 AS grid_accuracy_before,
    (report->'cell_accuracy'->>'after')::float8 AS cell_accuracy,
    (report->>'wrong')::bigint AS wrong,
    (report->'handwriting'->>'f1')::float8 AS handwriting_f1,
    (report->'mistakes'->>'precision')::float8 AS mistake_precision,
    (report->'mistakes'->>'recall')::float8 AS mistake_recall,
    (report->'cells'->>'ece')::float8 AS cell_ece,
    (report->'confidence'->>'ece')::float8 AS confidence_ece,
    error, report
FROM runs JOIN evaluations ON run_id = id;

CREATE VIEW slice_quality AS
SELECT run, slice->>'column' AS slice, slice->>'value' AS value,
    (slice->>'labelled')::bigint AS labelled,
    (slice->'grid_accuracy'->>'after')::float8 AS grid_accuracy,
    (slice->>'solved_share')::float8 AS solved_share,
    (slice->>'wrong')::bigint AS wrong,
    (slice->'confidence'->>'ece')::float8 AS confidence_ece
FROM run_quality, jsonb_array_elements(report->'slices') AS slice;

CREATE VIEW reliability_bins AS
SELECT run, subject, (bin->>'from')::float8 AS low, (bin->>'to')::float8 AS high, (bin->>'count')::bigint AS count,
    (bin->>'confidence')::float8 AS confidence, (bin->>'accuracy')::float8 AS accuracy
FROM run_quality, unnest(ARRAY['cells', 'confidence']) AS subject, jsonb_array_elements(report->subject->'bins') AS bin;

CREATE VIEW confidence_histogram AS
SELECT name AS run, (bin->>'up_to')::float8 AS up_to, (bin->>'grids')::bigint AS grids
FROM runs JOIN evaluations ON run_id = id, jsonb_array_elements(profile->'confidence_histogram') AS bin;

CREATE VIEW nightly_history AS
SELECT name, due_at, judged_at, entrants->0->>'model' AS candidate, entrants->0->>'run' AS run, verdict, error, report
FROM nights;

CREATE VIEW nightly_findings AS
SELECT name, due_at, candidate, against->>'role' AS against, finding->>'measure' AS measure, finding->>'slice' AS slice,
    (finding->>'base')::float8 AS base_value, (finding->>'candidate')::float8 AS candidate_value,
    (finding->'interval'->>0)::float8 AS change_low, (finding->'interval'->>1)::float8 AS change_high,
    finding->>'verdict' AS verdict
FROM nightly_history, jsonb_array_elements(report->'against') AS against, jsonb_array_elements(against->'findings') AS finding;

-- Work in progress counts, so that a scaler does not take a busy worker away.
CREATE VIEW backlog AS
SELECT stages.stage, count(tasks.id) AS tasks, count(tasks.id) FILTER (WHERE tasks.state = 'working') AS working,
    coalesce(sum(images), 0) AS images, coalesce(extract(epoch FROM now() - min(ready_at)), 0)::float8 AS oldest_seconds
FROM unnest(ARRAY['ingest', 'perception', 'solver']) AS stages (stage)
    LEFT JOIN (tasks JOIN runs ON runs.id = run_id AND NOT swept AND runs.state = 'running')
    ON tasks.stage = stages.stage AND tasks.state <> 'done' AND tasks.state <> 'failed'
GROUP BY stages.stage;
