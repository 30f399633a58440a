-- Runs on sources that keep changing.

ALTER TABLE runs
    -- A worker takes the tasks of a higher one first.
    ADD priority      integer NOT NULL DEFAULT 0,
    -- Its sources have never been listed to their end, so it cannot finish.
    ADD listing       boolean NOT NULL DEFAULT false,
    -- The pause between the coordinators' listings of its sources, when the next is due, and what the last one met.
    ADD watch_seconds double precision,
    ADD watch_due     timestamptz NOT NULL DEFAULT '-infinity',
    ADD watch_error   text;

CREATE INDEX runs_watched ON runs (id) WHERE watch_seconds IS NOT NULL;

ALTER TABLE objects
    -- Its record says so.
    DROP unreadable,
    -- What it counts as, if it was opened and is neither an image nor an archive.
    ADD skipped text;

-- The item that a source's next loose image gets.
CREATE TABLE next_items (
    run_id bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
    source text NOT NULL,
    item   bigint NOT NULL,
    PRIMARY KEY (run_id, source)
);

-- A file has changed, and its records before `item` are of an earlier version. `file` is empty for a whole archive.
CREATE TABLE replacements (
    run_id bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
    source text COLLATE "C" NOT NULL,
    file   text NOT NULL,
    item   bigint NOT NULL,
    PRIMARY KEY (run_id, source, file)
);

-- A migration that adds a column to `records` has to replace this view too.
CREATE VIEW current_records AS
SELECT * FROM records
WHERE NOT EXISTS (
        SELECT FROM replacements AS new
        WHERE (new.run_id, new.source, new.file) = (records.run_id, records.source, records.file) AND records.item < new.item)
    AND NOT EXISTS (
        SELECT FROM replacements AS new
        WHERE (new.run_id, new.source, new.file) = (records.run_id, records.source, '') AND records.item < new.item);

-- For the files that could not be opened, and for whether a run has finished with errors.
CREATE INDEX records_failed ON records (run_id, source, file) WHERE status = 'error';

ALTER TABLE tasks
    -- When the listing began that found its files. Null before this migration.
    ADD arrived_at timestamptz,
    -- It is a batch of small archives, which perception unpacks itself; and the files in them that are not images.
    ADD shared     boolean NOT NULL DEFAULT false,
    ADD skipped    jsonb,
    -- Of a finished batch: its records, those that have a confidence, and the sum of that.
    ADD records    integer NOT NULL DEFAULT 0,
    ADD grids      integer NOT NULL DEFAULT 0,
    ADD confidence double precision NOT NULL DEFAULT 0;

UPDATE tasks SET records = (SELECT coalesce(sum(value::integer), 0) FROM jsonb_each_text(counts))
WHERE stage = 'solver' AND state = 'done';

CREATE OR REPLACE FUNCTION inherit_photos(heir bigint, origin bigint) RETURNS void LANGUAGE sql AS $$
    INSERT INTO inherited_batches
    SELECT heir, tasks.work->'batch'->>'source', tasks.first_item, tasks.work->'batch', parent.work->'archive'
    FROM tasks LEFT JOIN tasks AS parent ON parent.id = tasks.parent WHERE tasks.run_id = origin AND tasks.work ? 'batch'
    UNION ALL
    SELECT heir, archive->>'source', (archive->>'first_item')::bigint, 'null', archive
    FROM tasks, jsonb_array_elements(work->'archives') AS archive WHERE run_id = origin AND shared
    UNION ALL
    SELECT heir, source, first_item, batch, archive FROM inherited_batches WHERE run_id = origin
    ON CONFLICT DO NOTHING;

    INSERT INTO replacements SELECT heir, source, file, item FROM replacements WHERE run_id = origin;

    UPDATE runs SET spec = runs.spec || jsonb_build_object('photos', coalesce(old_run.spec->>'photos', old_run.spec->>'folder'))
    FROM runs AS old_run WHERE runs.id = heir AND old_run.id = origin;
$$;
