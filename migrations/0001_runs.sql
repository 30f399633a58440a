-- Runs, the tasks that they are made of, and their records. docs/services.md says what users may query.

CREATE TABLE runs (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text NOT NULL UNIQUE,
    -- The version of the JSON in this run's rows. Workers leave later ones alone.
    format     integer NOT NULL,
    state      text NOT NULL DEFAULT 'running'
               CHECK (state IN ('running', 'finished', 'finished_with_errors', 'failed', 'cancelled', 'deleting')),
    spec       jsonb NOT NULL,
    -- Files in the sources' listings that are not images, by kind.
    skipped    jsonb NOT NULL DEFAULT '{}',
    -- Counts the times that the run was opened again. Each has its own folder of staged copies.
    generation integer NOT NULL DEFAULT 0,
    swept      boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    started_at timestamptz NOT NULL DEFAULT now(),
    ended_at   timestamptz
);

CREATE INDEX runs_open ON runs (id) WHERE NOT swept;

-- The frozen list of a run's loose images and archives.
CREATE TABLE objects (
    run_id   bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
    source   text NOT NULL,
    name     text NOT NULL,
    version  text NOT NULL,
    -- Of an uploaded file, whose version changes with every copy.
    sha256   text,
    is_image boolean NOT NULL,
    PRIMARY KEY (run_id, source, name)
);

-- An archive to ingest, or a batch of images, which passes through perception and then the solver.
CREATE TABLE tasks (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id        bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
    stage         text NOT NULL CHECK (stage IN ('ingest', 'perception', 'solver')),
    state         text NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'queued', 'working', 'done', 'failed')),
    -- Waiting: not to be published before. Queued: to be published again. Working: the lease ends.
    due_at        timestamptz NOT NULL DEFAULT now(),
    -- Goes up with each claim. A worker's writes count only while it holds the latest.
    token         integer NOT NULL DEFAULT 0,
    publications  integer NOT NULL DEFAULT 0,
    -- Claims that were neither finished nor handed back.
    attempts      integer NOT NULL DEFAULT 0,
    -- Times that a healthy worker started on this one image and never came back.
    strikes       integer NOT NULL DEFAULT 0,
    -- Setbacks since the last progress, when they began, and the latest one's cause.
    failures      integer NOT NULL DEFAULT 0,
    failing_since timestamptz,
    error         text,
    work          jsonb NOT NULL,
    -- For a batch from an archive: the task that cut it, and the items that it covers.
    parent        bigint,
    first_item    bigint,
    last_item     bigint,
    images        integer NOT NULL DEFAULT 0,
    -- The size of an archive, and how much of it has been cut into batches; or the size of a staged copy.
    bytes         bigint NOT NULL DEFAULT 0,
    progress      bigint NOT NULL DEFAULT 0,
    staged        text,
    logits        jsonb,
    -- A finished archive's skipped files by kind, or a finished batch's records by reason.
    counts        jsonb,
    done_at       timestamptz,
    UNIQUE (parent, first_item)
);

CREATE INDEX tasks_of_run ON tasks (run_id);
CREATE INDEX tasks_open ON tasks (run_id, stage, state, id) WHERE state <> 'done';
CREATE INDEX tasks_due ON tasks (state, due_at) WHERE state IN ('queued', 'working');

CREATE TABLE records (
    run_id      bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
    source      text COLLATE "C" NOT NULL,
    item        bigint NOT NULL,
    page        integer NOT NULL,
    grid        integer NOT NULL,
    file        text NOT NULL,
    sha256      text,
    status      text NOT NULL,
    reason      text,
    detail      text,
    digits      text,
    givens      text,
    solution    text,
    mistakes    jsonb,
    corrections jsonb,
    confidence  double precision,
    corners     jsonb,
    pencil      text,
    PRIMARY KEY (run_id, source, item, page, grid)
);

-- Counts the malformed messages that each stage has sent to the dead-letter queue.
CREATE TABLE dead_letters (
    stage    text PRIMARY KEY,
    messages bigint NOT NULL
);

-- Wakes the coordinators.
CREATE FUNCTION notify_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('ninefold', '');
    RETURN NULL;
END
$$;

CREATE TRIGGER task_added AFTER INSERT ON tasks FOR EACH STATEMENT EXECUTE FUNCTION notify_change();
CREATE TRIGGER task_moved AFTER UPDATE OF state ON tasks FOR EACH ROW WHEN (NEW.state <> 'queued')
    EXECUTE FUNCTION notify_change();
CREATE TRIGGER run_moved AFTER UPDATE OF state ON runs FOR EACH ROW EXECUTE FUNCTION notify_change();
