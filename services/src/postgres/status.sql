-- One JSON object for each run: the one named $1, or all. $2 is the latest format that is understood.
SELECT (spec - 'calibration') || to_jsonb(progress) || jsonb_build_object(
    'name', name,
    'swept', swept,
    'evaluated', evaluated,
    'created_at', date_trunc('second', runs.created_at),
    'ended_at', date_trunc('second', runs.ended_at),
    'images', jsonb_build_object('found', found, 'done', done, 'failed', failed, 'waiting', waiting, 'expected', expected),
    'reasons', (
        SELECT coalesce(jsonb_object_agg(key, total), '{}') FROM (
            SELECT key, sum(value::bigint) AS total FROM tasks, jsonb_each_text(counts)
            WHERE run_id = runs.id AND stage = 'solver' GROUP BY key) AS reasons),
    'skipped', (
        SELECT coalesce(jsonb_object_agg(key, total), '{}') FROM (
            SELECT key, sum(value::bigint) AS total
            FROM (
                SELECT CASE stage WHEN 'ingest' THEN counts ELSE tasks.skipped END FROM tasks WHERE run_id = runs.id
                UNION ALL SELECT runs.skipped) AS parts (counts),
                jsonb_each_text(counts)
            GROUP BY key) AS skipped))
FROM runs, LATERAL (SELECT * FROM run_progress WHERE run = name LIMIT 1) AS progress
WHERE ($1::text IS NULL OR name = $1) AND format <= $2
ORDER BY id DESC
