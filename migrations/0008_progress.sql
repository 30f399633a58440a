-- Views of runs that are under way. docs/sql.md describes them.

CREATE VIEW stage_workers AS
SELECT stage, count(id) FILTER (WHERE served_at > now() - interval '10 seconds' AND NOT gone) AS workers, max(served_at) AS served_at
FROM unnest(ARRAY['ingest', 'perception', 'solver', 'coordinator']) AS stage LEFT JOIN workers USING (stage)
GROUP BY stage;

CREATE VIEW run_progress AS
SELECT name AS run, state, priority, watch_seconds IS NOT NULL AS watched, created_at, ended_at,
    found, done, failed, found - done - failed AS waiting, expected, rate,
    CASE WHEN state = 'running' THEN round((expected - done - failed) / nullif(rate, 0)) END AS seconds_left,
    (SELECT count(*) FROM replacements WHERE run_id = runs.id) AS changed,
    unserved,
    ARRAY(
        SELECT format('no %s worker has been at work for %s', key, make_interval(secs => value::float8))
        FROM jsonb_each_text(unserved))
    || ARRAY(
        SELECT 'its sources have not been listed to their end; unless `submit` is still going, repeat it'::text
        WHERE listing AND state = 'running' AND found = done + failed AND unread = 0)
    || ARRAY(SELECT 'its watch cannot take in what arrives: ' || watch_error WHERE watch_error IS NOT NULL)
    || ARRAY(
        SELECT DISTINCT error FROM tasks WHERE run_id = runs.id AND state <> 'done' AND error IS NOT NULL
        ORDER BY error LIMIT 20) AS problems
FROM runs,
    LATERAL (
        SELECT CASE WHEN ended_at IS NULL THEN greatest(started_at, now() - interval '1 minute') ELSE started_at END
    ) AS period (since),
    LATERAL (
        SELECT coalesce(sum(images), 0) AS found,
            coalesce(sum(images) FILTER (WHERE state = 'done'), 0) AS done,
            coalesce(sum(images) FILTER (WHERE state = 'failed'), 0) AS failed,
            coalesce(sum(images) FILTER (WHERE state = 'done' AND done_at >= since), 0) AS recent,
            coalesce(sum(images) FILTER (WHERE parent IS NOT NULL OR shared), 0) AS ingested,
            coalesce(sum(progress) FILTER (WHERE stage = 'ingest' OR shared), 0) AS read,
            coalesce(sum(bytes - progress) FILTER (WHERE (stage = 'ingest' OR shared) AND state <> 'failed'), 0) AS unread
        FROM tasks WHERE run_id = runs.id
    ) AS sums,
    LATERAL (
        SELECT CASE WHEN NOT listing THEN
                found + CASE WHEN unread = 0 THEN 0 ELSE round(unread * ingested / nullif(read, 0)) END
            END::bigint AS expected,
            round(recent / greatest(extract(epoch FROM coalesce(ended_at, now()) - since), 0.001), 1)::float8 AS rate
    ) AS pace,
    LATERAL (
        SELECT coalesce(jsonb_object_agg(
            stage, greatest(0, round(extract(epoch FROM now() - greatest(needed_at, served_at))))), '{}') AS unserved
        FROM stage_workers JOIN (
            SELECT stage, min(ready_at) FROM tasks
            WHERE run_id = runs.id AND runs.state = 'running' AND tasks.state <> 'done' AND tasks.state <> 'failed' GROUP BY stage
            UNION ALL
            SELECT 'coordinator', started_at
            WHERE runs.state = 'running' OR watch_seconds IS NOT NULL OR runs.state LIKE 'finished%' AND NOT evaluated
        ) AS needs (stage, needed_at) USING (stage)
        WHERE workers = 0
    ) AS idle;

CREATE VIEW arrival_quality AS
SELECT name AS run, coalesce(arrived_at, created_at) AS arrived_at, sum(images) AS images, sum(records) AS records,
    sum(coalesce((counts->>'solved')::integer, 0)) AS solved,
    sum(coalesce((counts->>'solved')::integer, 0))::float8 / sum(records) AS solved_share,
    sum(confidence) / nullif(sum(grids), 0) AS mean_confidence
FROM runs JOIN tasks ON run_id = runs.id
WHERE tasks.state = 'done' AND records > 0
GROUP BY 1, 2;

-- The latest arrivals are those that make up a tenth of the records, but at least 30 of them and at most 1,000.
CREATE VIEW run_drift AS
SELECT name AS run, recent.arrived_at, recent.records AS recent_records, recent.share AS recent_solved_share,
    earlier.records AS earlier_records, earlier.share AS earlier_solved_share,
    -- Less than three standard errors could be chance, which a run that is looked at all the time would soon meet.
    CASE WHEN abs(recent.share - earlier.share) > 3 * sqrt(overall * (1 - overall) * (1.0 / recent.records + 1.0 / earlier.records))
        THEN recent.share - earlier.share ELSE 0 END AS drift
FROM runs,
    LATERAL (
        SELECT max(arrived_at), sum(records) FILTER (WHERE is_recent), sum(solved) FILTER (WHERE is_recent),
            sum(records) FILTER (WHERE NOT is_recent), sum(solved) FILTER (WHERE NOT is_recent), (sum(solved) / sum(records))::float8
        FROM (
            SELECT *, sum(records) OVER (ORDER BY arrived_at DESC) - records
                < greatest(30, least(1000, sum(records) OVER () / 10)) AS is_recent
            FROM arrival_quality WHERE run = runs.name) AS arrivals
    ) AS sums (arrived_at, recent_records, recent_solved, earlier_records, earlier_solved, overall),
    LATERAL (SELECT arrived_at, recent_records::bigint, (recent_solved / recent_records)::float8) AS recent (arrived_at, records, share),
    LATERAL (SELECT earlier_records::bigint, (earlier_solved / earlier_records)::float8) AS earlier (records, share)
WHERE earlier.records >= 30;
