-- Which workers are alive, and a way to wake the coordinators that a connection pooler lets through.

-- A row for each stage that a process serves, and for each coordinator.
CREATE TABLE workers (
    id            bigint PRIMARY KEY,
    stage         text NOT NULL,
    -- Its latest heartbeat, and the latest at which it was connected to RabbitMQ.
    seen_at       timestamptz NOT NULL,
    served_at     timestamptz,
    -- It has fallen silent, and RabbitMQ has lost it too.
    gone          boolean NOT NULL DEFAULT false,
    -- When a coordinator was last asked for the gauges, and since when that has happened regularly.
    scraped_at    timestamptz,
    scraped_since timestamptz
);

-- The one that claimed it last.
ALTER TABLE tasks ADD worker bigint;

-- Coordinators poll these, since LISTEN needs a session of its own.
CREATE SEQUENCE runs_changed;
CREATE SEQUENCE tasks_changed;
SELECT nextval('runs_changed'), nextval('tasks_changed');

CREATE OR REPLACE FUNCTION notify_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_TABLE_NAME = 'tasks' THEN
        PERFORM nextval('tasks_changed');
    ELSE
        PERFORM nextval('runs_changed');
    END IF;
    RETURN NULL;
END
$$;

CREATE TRIGGER run_listed AFTER UPDATE OF listing ON runs FOR EACH ROW WHEN (OLD.listing) EXECUTE FUNCTION notify_change();
