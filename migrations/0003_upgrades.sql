-- What lets a run outlast an upgrade, and the run that it was made from.

-- The version of the verdict's rules that all its records follow.
ALTER TABLE runs ADD rules integer GENERATED ALWAYS AS (coalesce((spec->>'rules')::integer, 1)) STORED;

-- Where the photos of a run that was only solved again lie: the batches of the run that read them.
CREATE TABLE inherited_batches (
    run_id     bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
    source     text NOT NULL,
    first_item bigint NOT NULL,
    batch      jsonb NOT NULL,
    archive    jsonb,
    PRIMARY KEY (run_id, source, first_item)
);

-- Makes `heir` independent of the run that it solves again. The two share that run's uploads and kept photos.
CREATE FUNCTION inherit_photos(heir bigint, origin bigint) RETURNS void LANGUAGE sql AS $$
    INSERT INTO inherited_batches
    SELECT heir, tasks.work->'batch'->>'source', tasks.first_item, tasks.work->'batch', parent.work->'archive'
    FROM tasks LEFT JOIN tasks AS parent ON parent.id = tasks.parent WHERE tasks.run_id = origin AND tasks.work ? 'batch'
    UNION ALL
    SELECT heir, source, first_item, batch, archive FROM inherited_batches WHERE run_id = origin
    ON CONFLICT DO NOTHING;

    UPDATE runs SET spec = runs.spec || jsonb_build_object('photos', coalesce(old_run.spec->>'photos', old_run.spec->>'folder'))
    FROM runs AS old_run WHERE runs.id = heir AND old_run.id = origin;
$$;

DO $$
DECLARE
    pair record;
BEGIN
    FOR pair IN
        SELECT heir.id AS heir, origin.id AS origin
        FROM runs AS heir JOIN runs AS origin ON origin.name = heir.spec->>'redo_of' AND origin.id < heir.id ORDER BY heir.id
    LOOP
        PERFORM inherit_photos(pair.heir, pair.origin);
    END LOOP;
END
$$;

ALTER TABLE objects
    -- It could not be opened, and has an `error` record. Once it can, it joins the run again.
    ADD unreadable boolean NOT NULL DEFAULT false,
    -- How often it has joined, each time as a new item.
    ADD joined     integer NOT NULL DEFAULT 1;
