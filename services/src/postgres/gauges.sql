-- A row for each value of the gauges that services/src/workers/gauges.rs declares. Models and nightly jobs are limited to the
-- latest ten, which bounds the labels.
WITH evaluated AS (
    SELECT * FROM (
        SELECT DISTINCT ON (model) model, ended_at, grid_accuracy, confidence_ece
        FROM (SELECT model, ended_at, grid_accuracy, confidence_ece FROM run_quality ORDER BY ended_at DESC LIMIT 200) AS recent
        WHERE grid_accuracy IS NOT NULL ORDER BY model, ended_at DESC) AS latest
    ORDER BY ended_at DESC LIMIT 10),
judged AS (
    SELECT * FROM (
        SELECT DISTINCT ON (name) name, candidate, verdict, judged_at FROM nightly_history
        WHERE judged_at > now() - interval '30 days' ORDER BY name, judged_at DESC) AS latest
    ORDER BY judged_at DESC LIMIT 10),
gated AS (
    SELECT * FROM (
        SELECT DISTINCT ON (candidate) candidate, verdict, judged_at FROM nightly_history
        WHERE judged_at IS NOT NULL AND candidate IS NOT NULL ORDER BY candidate, judged_at DESC) AS latest
    ORDER BY judged_at DESC LIMIT 10),
samples (gauge, labels, value) AS (
    SELECT gauge, ARRAY[stage], value FROM backlog, LATERAL (VALUES
        ('backlog_tasks', tasks::float8), ('backlog_images', images), ('working_tasks', working),
        ('oldest_task_age_seconds', oldest_seconds)) AS figures (gauge, value)
    UNION ALL SELECT 'dead_letters', ARRAY[stage], coalesce(messages, 0)
        FROM unnest(ARRAY['ingest', 'perception', 'solver']) AS stage LEFT JOIN dead_letters USING (stage)
    UNION ALL SELECT 'runs', ARRAY[state], count(id)
        FROM unnest(ARRAY['running', 'finished', 'finished_with_errors', 'failed', 'cancelled']) AS state
        LEFT JOIN runs USING (state) GROUP BY state
    UNION ALL SELECT 'run_idle_seconds', '{}', coalesce(max(extract(epoch FROM now() - greatest(
            started_at, (SELECT max(greatest(ready_at, done_at)) FROM tasks WHERE run_id = runs.id)))), 0)
        FROM runs WHERE NOT swept AND state = 'running'
    UNION ALL SELECT 'run_drift_ratio', '{}', coalesce(max(abs(drift)), 0)
        FROM runs, LATERAL (SELECT * FROM run_drift WHERE run = name LIMIT 1) AS drifts
        WHERE coalesce(ended_at, now()) > now() - interval '1 day' AND arrived_at > now() - interval '1 day'
    UNION ALL SELECT 'failing_watches', '{}', count(watch_error) FROM runs WHERE watch_seconds IS NOT NULL
    UNION ALL SELECT 'model_accuracy_ratio', ARRAY[model], grid_accuracy FROM evaluated
    UNION ALL SELECT 'model_calibration_error_ratio', ARRAY[model], confidence_ece FROM evaluated
    UNION ALL SELECT 'model_gate_passed', ARRAY[candidate, verdict], (verdict = 'pass')::integer FROM gated
    UNION ALL SELECT 'nightly_passed', ARRAY[name], (verdict = 'pass')::integer FROM judged
    UNION ALL SELECT 'nightly_judged_timestamp_seconds', ARRAY[name], extract(epoch FROM judged_at) FROM judged
    UNION ALL SELECT 'nightly_overdue_seconds', '{}', greatest(0, extract(epoch FROM now() - least(
        (SELECT min(next_at) FROM schedules), (SELECT min(due_at) FROM nights WHERE verdict IS NULL)))))
SELECT gauge, labels, value::float8 FROM samples WHERE value IS NOT NULL
