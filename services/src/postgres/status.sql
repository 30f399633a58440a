-- One JSON object for each run: the one named $1, or all. $2 is the latest format that is understood.
SELECT spec || jsonb_build_object(
    'name', name,
    'state', runs.state,
    'swept', swept,
    'evaluated', evaluated,
    'created_at', date_trunc('second', created_at),
    'ended_at', date_trunc('second', ended_at),
    'images', jsonb_build_object(
        'found', found,
        'done', done,
        'failed', failed,
        'waiting', found - done - failed,
        'expected', found + CASE WHEN unread = 0 THEN 0 ELSE round(unread * ingested / nullif(read, 0)) END),
    'rate', round(recent / greatest(extract(epoch FROM coalesce(ended_at, now()) - since), 0.001), 1),
    'reasons', (
        SELECT coalesce(jsonb_object_agg(key, total), '{}') FROM (
            SELECT key, sum(value::bigint) AS total FROM tasks, jsonb_each_text(counts)
            WHERE run_id = runs.id AND stage = 'solver' GROUP BY key) AS reasons),
    'skipped', (
        SELECT coalesce(jsonb_object_agg(key, total), '{}') FROM (
            SELECT key, sum(value::bigint) AS total
            FROM (SELECT counts FROM tasks WHERE run_id = runs.id AND stage = 'ingest' UNION ALL SELECT skipped) AS parts,
                jsonb_each_text(counts)
            GROUP BY key) AS skipped),
    'problems', ARRAY(
        SELECT DISTINCT error FROM tasks WHERE run_id = runs.id AND state <> 'done' AND error IS NOT NULL
        ORDER BY error LIMIT 20))
FROM runs,
    LATERAL (
        SELECT CASE WHEN ended_at IS NULL THEN greatest(started_at, now() - interval '1 minute') ELSE started_at END
    ) AS period (since),
    LATERAL (
        SELECT coalesce(sum(images), 0) AS found,
            coalesce(sum(images) FILTER (WHERE state = 'done'), 0) AS done,
            coalesce(sum(images) FILTER (WHERE state = 'failed'), 0) AS failed,
            coalesce(sum(images) FILTER (WHERE state = 'done' AND done_at >= since), 0) AS recent,
            coalesce(sum(images) FILTER (WHERE parent IS NOT NULL), 0) AS ingested,
            coalesce(sum(progress) FILTER (WHERE stage = 'ingest'), 0) AS read,
            coalesce(sum(bytes - progress) FILTER (WHERE stage = 'ingest' AND state <> 'failed'), 0) AS unread
        FROM tasks WHERE run_id = runs.id
    ) AS sums
WHERE ($1::text IS NULL OR name = $1) AND format <= $2
ORDER BY id DESC
