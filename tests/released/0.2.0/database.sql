SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.inherit_photos(heir bigint, origin bigint) RETURNS void
    LANGUAGE sql
    AS $$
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
CREATE FUNCTION public.model_id(model jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT left(model->>'networks', 12) || coalesce('-' || left(model->>'calibration', 8), '')
$$;
CREATE FUNCTION public.notify_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF TG_TABLE_NAME = 'tasks' THEN
        PERFORM nextval('tasks_changed');
    ELSE
        PERFORM nextval('runs_changed');
    END IF;
    RETURN NULL;
END
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);
CREATE TABLE public.runs (
    id bigint NOT NULL,
    name text NOT NULL,
    format integer NOT NULL,
    state text DEFAULT 'running'::text NOT NULL,
    spec jsonb NOT NULL,
    skipped jsonb DEFAULT '{}'::jsonb NOT NULL,
    generation integer DEFAULT 0 NOT NULL,
    swept boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    ended_at timestamp with time zone,
    labels jsonb,
    evaluated boolean DEFAULT false NOT NULL,
    held_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    rules integer GENERATED ALWAYS AS (COALESCE(((spec ->> 'rules'::text))::integer, 1)) STORED,
    priority integer DEFAULT 0 NOT NULL,
    listing boolean DEFAULT false NOT NULL,
    watch_seconds double precision,
    watch_due timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    watch_error text,
    CONSTRAINT runs_state_check CHECK ((state = ANY (ARRAY['running'::text, 'finished'::text, 'finished_with_errors'::text, 'failed'::text, 'cancelled'::text, 'deleting'::text])))
);
CREATE TABLE public.tasks (
    id bigint NOT NULL,
    run_id bigint NOT NULL,
    stage text NOT NULL,
    state text DEFAULT 'waiting'::text NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL,
    token integer DEFAULT 0 NOT NULL,
    publications integer DEFAULT 0 NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    strikes integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    failing_since timestamp with time zone,
    error text,
    work jsonb NOT NULL,
    parent bigint,
    first_item bigint,
    last_item bigint,
    images integer DEFAULT 0 NOT NULL,
    bytes bigint DEFAULT 0 NOT NULL,
    progress bigint DEFAULT 0 NOT NULL,
    staged text,
    logits jsonb,
    counts jsonb,
    done_at timestamp with time zone,
    seconds double precision DEFAULT 0 NOT NULL,
    ready_at timestamp with time zone DEFAULT now() NOT NULL,
    arrived_at timestamp with time zone,
    shared boolean DEFAULT false NOT NULL,
    skipped jsonb,
    records integer DEFAULT 0 NOT NULL,
    grids integer DEFAULT 0 NOT NULL,
    confidence double precision DEFAULT 0 NOT NULL,
    worker bigint,
    CONSTRAINT tasks_stage_check CHECK ((stage = ANY (ARRAY['ingest'::text, 'perception'::text, 'solver'::text]))),
    CONSTRAINT tasks_state_check CHECK ((state = ANY (ARRAY['waiting'::text, 'queued'::text, 'working'::text, 'done'::text, 'failed'::text])))
);
CREATE VIEW public.arrival_quality AS
 SELECT runs.name AS run,
    COALESCE(tasks.arrived_at, runs.created_at) AS arrived_at,
    sum(tasks.images) AS images,
    sum(tasks.records) AS records,
    sum(COALESCE(((tasks.counts ->> 'solved'::text))::integer, 0)) AS solved,
    ((sum(COALESCE(((tasks.counts ->> 'solved'::text))::integer, 0)))::double precision / (sum(tasks.records))::double precision) AS solved_share,
    (sum(tasks.confidence) / (NULLIF(sum(tasks.grids), 0))::double precision) AS mean_confidence
   FROM (public.runs
     JOIN public.tasks ON ((tasks.run_id = runs.id)))
  WHERE ((tasks.state = 'done'::text) AND (tasks.records > 0))
  GROUP BY runs.name, COALESCE(tasks.arrived_at, runs.created_at);
CREATE VIEW public.backlog AS
 SELECT stages.stage,
    count(tasks.id) AS tasks,
    count(tasks.id) FILTER (WHERE (tasks.state = 'working'::text)) AS working,
    COALESCE(sum(tasks.images), (0)::bigint) AS images,
    (COALESCE(EXTRACT(epoch FROM (now() - min(tasks.ready_at))), (0)::numeric))::double precision AS oldest_seconds
   FROM (unnest(ARRAY['ingest'::text, 'perception'::text, 'solver'::text]) stages(stage)
     LEFT JOIN (public.tasks
     JOIN public.runs ON (((runs.id = tasks.run_id) AND (NOT runs.swept) AND (runs.state = 'running'::text)))) ON (((tasks.stage = stages.stage) AND (tasks.state <> 'done'::text) AND (tasks.state <> 'failed'::text))))
  GROUP BY stages.stage;
CREATE TABLE public.evaluations (
    run_id bigint NOT NULL,
    profile jsonb,
    report jsonb,
    error text,
    evaluated_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE VIEW public.confidence_histogram AS
 SELECT runs.name AS run,
    ((bin.value ->> 'up_to'::text))::double precision AS up_to,
    ((bin.value ->> 'grids'::text))::bigint AS grids
   FROM (public.runs
     JOIN public.evaluations ON ((evaluations.run_id = runs.id))),
    LATERAL jsonb_array_elements((evaluations.profile -> 'confidence_histogram'::text)) bin(value);
CREATE TABLE public.records (
    run_id bigint NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    item bigint NOT NULL,
    page integer NOT NULL,
    grid integer NOT NULL,
    file text NOT NULL,
    sha256 text,
    status text NOT NULL,
    reason text,
    detail text,
    digits text,
    givens text,
    solution text,
    mistakes jsonb,
    corrections jsonb,
    confidence double precision,
    corners jsonb,
    pencil text,
    batch bigint,
    handwritten text,
    doubts jsonb
);
CREATE TABLE public.replacements (
    run_id bigint NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    file text NOT NULL,
    item bigint NOT NULL
);
CREATE VIEW public.current_records AS
 SELECT run_id,
    source,
    item,
    page,
    grid,
    file,
    sha256,
    status,
    reason,
    detail,
    digits,
    givens,
    solution,
    mistakes,
    corrections,
    confidence,
    corners,
    pencil,
    batch,
    handwritten,
    doubts
   FROM public.records
  WHERE ((NOT (EXISTS ( SELECT
           FROM public.replacements new
          WHERE (((new.run_id = records.run_id) AND (new.source = records.source) AND (new.file = records.file)) AND (records.item < new.item))))) AND (NOT (EXISTS ( SELECT
           FROM public.replacements new
          WHERE (((new.run_id = records.run_id) AND (new.source = records.source) AND (new.file = ''::text)) AND (records.item < new.item))))));
CREATE TABLE public.dead_letters (
    stage text NOT NULL,
    messages bigint NOT NULL
);
CREATE TABLE public.decisions (
    run_id bigint NOT NULL,
    "position" bigint NOT NULL,
    decision jsonb NOT NULL
);
CREATE TABLE public.inherited_batches (
    run_id bigint NOT NULL,
    source text NOT NULL,
    first_item bigint NOT NULL,
    batch jsonb NOT NULL,
    archive jsonb
);
CREATE TABLE public.registry (
    catalogue jsonb NOT NULL
);
CREATE VIEW public.models AS
 SELECT (listed.value ->> 'name'::text) AS name,
    public.model_id((listed.value -> 'model'::text)) AS id,
    ((listed.value ->> 'added_at'::text))::timestamp with time zone AS added_at,
    COALESCE(((listed.value ->> 'name'::text) = ((registry.catalogue -> 'promotions'::text) ->> '-1'::integer)), false) AS promoted,
    COALESCE(((listed.value ->> 'name'::text) = COALESCE((registry.catalogue ->> 'anchor'::text), ((registry.catalogue -> 'promotions'::text) ->> 0))), false) AS anchor
   FROM public.registry,
    LATERAL jsonb_array_elements((registry.catalogue -> 'models'::text)) listed(value);
CREATE TABLE public.next_items (
    run_id bigint NOT NULL,
    source text NOT NULL,
    item bigint NOT NULL
);
CREATE TABLE public.nights (
    id bigint NOT NULL,
    name text NOT NULL,
    due_at timestamp with time zone NOT NULL,
    plan jsonb NOT NULL,
    entrants jsonb,
    submitted boolean DEFAULT false NOT NULL,
    held_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    verdict text,
    report jsonb,
    error text,
    tried_at timestamp with time zone,
    judged_at timestamp with time zone,
    CONSTRAINT nights_verdict_check CHECK ((verdict = ANY (ARRAY['pass'::text, 'inconclusive'::text, 'regression'::text, 'incomplete'::text])))
);
CREATE VIEW public.nightly_history AS
 SELECT name,
    due_at,
    judged_at,
    ((entrants -> 0) ->> 'model'::text) AS candidate,
    ((entrants -> 0) ->> 'run'::text) AS run,
    verdict,
    error,
    report
   FROM public.nights;
CREATE VIEW public.nightly_findings AS
 SELECT nightly_history.name,
    nightly_history.due_at,
    nightly_history.candidate,
    (against.value ->> 'role'::text) AS against,
    (finding.value ->> 'measure'::text) AS measure,
    (finding.value ->> 'slice'::text) AS slice,
    ((finding.value ->> 'base'::text))::double precision AS base_value,
    ((finding.value ->> 'candidate'::text))::double precision AS candidate_value,
    (((finding.value -> 'interval'::text) ->> 0))::double precision AS change_low,
    (((finding.value -> 'interval'::text) ->> 1))::double precision AS change_high,
    (finding.value ->> 'verdict'::text) AS verdict
   FROM public.nightly_history,
    LATERAL jsonb_array_elements((nightly_history.report -> 'against'::text)) against(value),
    LATERAL jsonb_array_elements((against.value -> 'findings'::text)) finding(value);
ALTER TABLE public.nights ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.nights_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.objects (
    run_id bigint NOT NULL,
    source text NOT NULL,
    name text NOT NULL,
    version text NOT NULL,
    sha256 text,
    is_image boolean NOT NULL,
    joined integer DEFAULT 1 NOT NULL,
    skipped text
);
CREATE VIEW public.run_quality AS
 SELECT runs.name AS run,
    runs.ended_at,
    COALESCE(( SELECT min(models.name) AS min
           FROM public.models
          WHERE (models.id = public.model_id((runs.spec -> 'model'::text)))), public.model_id((runs.spec -> 'model'::text))) AS model,
    (((evaluations.profile -> 'counts'::text) ->> 'images'::text))::bigint AS images,
    ((evaluations.profile ->> 'solved_share'::text))::double precision AS solved_share,
    ((evaluations.profile ->> 'correction_rate'::text))::double precision AS correction_rate,
    ((evaluations.profile ->> 'mean_confidence'::text))::double precision AS mean_confidence,
    ((evaluations.report ->> 'labelled'::text))::bigint AS labelled,
    (((evaluations.report -> 'grid_accuracy'::text) ->> 'after'::text))::double precision AS grid_accuracy,
    (((evaluations.report -> 'grid_accuracy'::text) ->> 'before'::text))::double precision AS grid_accuracy_before,
    (((evaluations.report -> 'cell_accuracy'::text) ->> 'after'::text))::double precision AS cell_accuracy,
    ((evaluations.report ->> 'wrong'::text))::bigint AS wrong,
    (((evaluations.report -> 'handwriting'::text) ->> 'f1'::text))::double precision AS handwriting_f1,
    (((evaluations.report -> 'mistakes'::text) ->> 'precision'::text))::double precision AS mistake_precision,
    (((evaluations.report -> 'mistakes'::text) ->> 'recall'::text))::double precision AS mistake_recall,
    (((evaluations.report -> 'cells'::text) ->> 'ece'::text))::double precision AS cell_ece,
    (((evaluations.report -> 'confidence'::text) ->> 'ece'::text))::double precision AS confidence_ece,
    evaluations.error,
    evaluations.report
   FROM (public.runs
     JOIN public.evaluations ON ((evaluations.run_id = runs.id)));
CREATE VIEW public.reliability_bins AS
 SELECT run_quality.run,
    subject.subject,
    ((bin.value ->> 'from'::text))::double precision AS low,
    ((bin.value ->> 'to'::text))::double precision AS high,
    ((bin.value ->> 'count'::text))::bigint AS count,
    ((bin.value ->> 'confidence'::text))::double precision AS confidence,
    ((bin.value ->> 'accuracy'::text))::double precision AS accuracy
   FROM public.run_quality,
    unnest(ARRAY['cells'::text, 'confidence'::text]) subject(subject),
    LATERAL jsonb_array_elements(((run_quality.report -> subject.subject) -> 'bins'::text)) bin(value);
CREATE TABLE public.review_notes (
    run_id bigint NOT NULL,
    notes jsonb NOT NULL
);
CREATE VIEW public.run_drift AS
 SELECT runs.name AS run,
    recent.arrived_at,
    recent.records AS recent_records,
    recent.share AS recent_solved_share,
    earlier.records AS earlier_records,
    earlier.share AS earlier_solved_share,
        CASE
            WHEN (abs((recent.share - earlier.share)) > ((3)::double precision * sqrt(((sums.overall * ((1)::double precision - sums.overall)) * (((1.0 / (recent.records)::numeric) + (1.0 / (earlier.records)::numeric)))::double precision)))) THEN (recent.share - earlier.share)
            ELSE (0)::double precision
        END AS drift
   FROM public.runs,
    LATERAL ( SELECT max(arrivals.arrived_at) AS max,
            sum(arrivals.records) FILTER (WHERE arrivals.is_recent) AS sum,
            sum(arrivals.solved) FILTER (WHERE arrivals.is_recent) AS sum,
            sum(arrivals.records) FILTER (WHERE (NOT arrivals.is_recent)) AS sum,
            sum(arrivals.solved) FILTER (WHERE (NOT arrivals.is_recent)) AS sum,
            ((sum(arrivals.solved) / sum(arrivals.records)))::double precision AS float8
           FROM ( SELECT arrival_quality.run,
                    arrival_quality.arrived_at,
                    arrival_quality.images,
                    arrival_quality.records,
                    arrival_quality.solved,
                    arrival_quality.solved_share,
                    arrival_quality.mean_confidence,
                    ((sum(arrival_quality.records) OVER (ORDER BY arrival_quality.arrived_at DESC) - (arrival_quality.records)::numeric) < GREATEST((30)::numeric, LEAST((1000)::numeric, (sum(arrival_quality.records) OVER () / (10)::numeric)))) AS is_recent
                   FROM public.arrival_quality
                  WHERE (arrival_quality.run = runs.name)) arrivals) sums(arrived_at, recent_records, recent_solved, earlier_records, earlier_solved, overall),
    LATERAL ( SELECT sums.arrived_at,
            (sums.recent_records)::bigint AS recent_records,
            ((sums.recent_solved / sums.recent_records))::double precision AS float8) recent(arrived_at, records, share),
    LATERAL ( SELECT (sums.earlier_records)::bigint AS earlier_records,
            ((sums.earlier_solved / sums.earlier_records))::double precision AS float8) earlier(records, share)
  WHERE (earlier.records >= 30);
CREATE TABLE public.workers (
    id bigint NOT NULL,
    stage text NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    served_at timestamp with time zone,
    gone boolean DEFAULT false NOT NULL,
    scraped_at timestamp with time zone,
    scraped_since timestamp with time zone
);
CREATE VIEW public.stage_workers AS
 SELECT stage.stage,
    count(workers.id) FILTER (WHERE ((workers.served_at > (now() - '00:00:10'::interval)) AND (NOT workers.gone))) AS workers,
    max(workers.served_at) AS served_at
   FROM (unnest(ARRAY['ingest'::text, 'perception'::text, 'solver'::text, 'coordinator'::text]) stage(stage)
     LEFT JOIN public.workers USING (stage))
  GROUP BY stage.stage;
CREATE VIEW public.run_progress AS
 SELECT runs.name AS run,
    runs.state,
    runs.priority,
    (runs.watch_seconds IS NOT NULL) AS watched,
    runs.created_at,
    runs.ended_at,
    sums.found,
    sums.done,
    sums.failed,
    ((sums.found - sums.done) - sums.failed) AS waiting,
    pace.expected,
    pace.rate,
        CASE
            WHEN (runs.state = 'running'::text) THEN round(((((pace.expected - sums.done) - sums.failed))::double precision / NULLIF(pace.rate, (0)::double precision)))
            ELSE NULL::double precision
        END AS seconds_left,
    ( SELECT count(*) AS count
           FROM public.replacements
          WHERE (replacements.run_id = runs.id)) AS changed,
    idle.unserved,
    (((ARRAY( SELECT format('no %s worker has been at work for %s'::text, jsonb_each_text.key, make_interval(secs => (jsonb_each_text.value)::double precision)) AS format
           FROM jsonb_each_text(idle.unserved) jsonb_each_text(key, value)) || ARRAY( SELECT 'its sources have not been listed to their end; unless `submit` is still going, repeat it'::text AS text
          WHERE (runs.listing AND (runs.state = 'running'::text) AND (sums.found = (sums.done + sums.failed)) AND (sums.unread = (0)::numeric)))) || ARRAY( SELECT ('its watch cannot take in what arrives: '::text || runs.watch_error)
          WHERE (runs.watch_error IS NOT NULL))) || ARRAY( SELECT DISTINCT tasks.error
           FROM public.tasks
          WHERE ((tasks.run_id = runs.id) AND (tasks.state <> 'done'::text) AND (tasks.error IS NOT NULL))
          ORDER BY tasks.error
         LIMIT 20)) AS problems
   FROM public.runs,
    LATERAL ( SELECT
                CASE
                    WHEN (runs.ended_at IS NULL) THEN GREATEST(runs.started_at, (now() - '00:01:00'::interval))
                    ELSE runs.started_at
                END AS started_at) period(since),
    LATERAL ( SELECT COALESCE(sum(tasks.images), (0)::bigint) AS found,
            COALESCE(sum(tasks.images) FILTER (WHERE (tasks.state = 'done'::text)), (0)::bigint) AS done,
            COALESCE(sum(tasks.images) FILTER (WHERE (tasks.state = 'failed'::text)), (0)::bigint) AS failed,
            COALESCE(sum(tasks.images) FILTER (WHERE ((tasks.state = 'done'::text) AND (tasks.done_at >= period.since))), (0)::bigint) AS recent,
            COALESCE(sum(tasks.images) FILTER (WHERE ((tasks.parent IS NOT NULL) OR tasks.shared)), (0)::bigint) AS ingested,
            COALESCE(sum(tasks.progress) FILTER (WHERE ((tasks.stage = 'ingest'::text) OR tasks.shared)), (0)::numeric) AS read,
            COALESCE(sum((tasks.bytes - tasks.progress)) FILTER (WHERE (((tasks.stage = 'ingest'::text) OR tasks.shared) AND (tasks.state <> 'failed'::text))), (0)::numeric) AS unread
           FROM public.tasks
          WHERE (tasks.run_id = runs.id)) sums,
    LATERAL ( SELECT (
                CASE
                    WHEN (NOT runs.listing) THEN ((sums.found)::numeric +
                    CASE
                        WHEN (sums.unread = (0)::numeric) THEN (0)::numeric
                        ELSE round(((sums.unread * (sums.ingested)::numeric) / NULLIF(sums.read, (0)::numeric)))
                    END)
                    ELSE NULL::numeric
                END)::bigint AS expected,
            (round(((sums.recent)::numeric / GREATEST(EXTRACT(epoch FROM (COALESCE(runs.ended_at, now()) - period.since)), 0.001)), 1))::double precision AS rate) pace,
    LATERAL ( SELECT COALESCE(jsonb_object_agg(stage_workers.stage, GREATEST((0)::numeric, round(EXTRACT(epoch FROM (now() - GREATEST(needs.needed_at, stage_workers.served_at)))))), '{}'::jsonb) AS unserved
           FROM (public.stage_workers
             JOIN ( SELECT tasks.stage,
                    min(tasks.ready_at) AS min
                   FROM public.tasks
                  WHERE ((tasks.run_id = runs.id) AND (runs.state = 'running'::text) AND (tasks.state <> 'done'::text) AND (tasks.state <> 'failed'::text))
                  GROUP BY tasks.stage
                UNION ALL
                 SELECT 'coordinator'::text,
                    runs.started_at
                  WHERE ((runs.state = 'running'::text) OR (runs.watch_seconds IS NOT NULL) OR ((runs.state ~~ 'finished%'::text) AND (NOT runs.evaluated)))) needs(stage, needed_at) USING (stage))
          WHERE (stage_workers.workers = 0)) idle;
CREATE SEQUENCE public.runs_changed
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER TABLE public.runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.schedules (
    name text NOT NULL,
    cron text NOT NULL,
    plan jsonb NOT NULL,
    next_at timestamp with time zone NOT NULL
);
CREATE VIEW public.slice_quality AS
 SELECT run_quality.run,
    (slice.value ->> 'column'::text) AS slice,
    (slice.value ->> 'value'::text) AS value,
    ((slice.value ->> 'labelled'::text))::bigint AS labelled,
    (((slice.value -> 'grid_accuracy'::text) ->> 'after'::text))::double precision AS grid_accuracy,
    ((slice.value ->> 'solved_share'::text))::double precision AS solved_share,
    ((slice.value ->> 'wrong'::text))::bigint AS wrong,
    (((slice.value -> 'confidence'::text) ->> 'ece'::text))::double precision AS confidence_ece
   FROM public.run_quality,
    LATERAL jsonb_array_elements((run_quality.report -> 'slices'::text)) slice(value);
CREATE SEQUENCE public.tasks_changed
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER TABLE public.tasks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.tasks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO public._sqlx_migrations VALUES (1, 'runs', '2027-01-07 13:32:49.684924+00', true, '\x9c8cca675c9a522e0f7a6955d4ea3483302c4efdaaab80c1f945cde739a64633d7f9711b105c7cbb379e336d58cf80e2', 19960619);
INSERT INTO public._sqlx_migrations VALUES (2, 'quality', '2027-01-07 13:32:49.684924+00', true, '\x8fcc4f94161a7d1d07ae025c5b3f4270c9f20a4556ca9eff5dd4c5e096433d36a1c940d724255b41dacf778cd93ded75', 53219303);
INSERT INTO public._sqlx_migrations VALUES (3, 'upgrades', '2027-01-07 13:32:49.684924+00', true, '\xb56dc21a69729813e6124ac01d904d71728101abedaa5a25d59e64e12a074bc589b5cac218857e3be78e980d85a14377', 9987528);
INSERT INTO public._sqlx_migrations VALUES (4, 'doubts', '2027-01-07 13:32:49.684924+00', true, '\x3a22d45a8b1372f7b94a2594e5cf42948c8b5bcd533cdc94bfd86d943ce0de39be499bf53152fcc00488ceac59adaa5c', 853531);
INSERT INTO public._sqlx_migrations VALUES (5, 'review', '2027-01-07 13:32:49.684924+00', true, '\x598d26b1db1a98d65827d12d65650f1a3797ef0c5d26d1cae8843088c3d1e709694325df976e1e3fd656b1332c5506cb', 2686868);
INSERT INTO public._sqlx_migrations VALUES (6, 'growing', '2027-01-07 13:32:49.684924+00', true, '\x2c7e3dee2fbf4f3b52f691ec4471cd6e80d8f122ad23dbfa86ab8c05993792ee3847798bc57adb921976ed92efcac1c8', 18355198);
INSERT INTO public._sqlx_migrations VALUES (7, 'workers', '2027-01-07 13:32:49.684924+00', true, '\xe49bf8875ada97432f00276ae99883773f4021b61cf72c6537fbd6da4b67cb22b8392e26d422d631262fe35d03e90e60', 2154951);
INSERT INTO public._sqlx_migrations VALUES (8, 'progress', '2027-01-07 13:32:49.684924+00', true, '\x5e8ecce8d034919c1cbe043deedcbc118e71bb57e0576240e9d167d683054a8d04436cc1b91cd82bc81a34134ca70037', 23133147);
INSERT INTO public.decisions VALUES (1, 1, '{"at": "2027-01-07T13:33:09Z", "file": "000000.jpg", "grid": 0, "page": 0, "centre": [178.375, 139.225], "digits": "258991746917246583643785129374518962129367854865492371792653418486179235531824697", "givens": "050900040900206080600080100074000962100360804065000001002053400000000000501000007", "sha256": "1cda29e7fd2273ba522f8793816ed7a95be1abd6703c60ce861a26f2d9389483", "checked": "imported", "corners": null, "verdict": "accepted", "reviewer": "reviewer"}');
INSERT INTO public.evaluations VALUES (1, '{"counts": {"error": 1, "images": 4, "review": 0, "solved": 2, "no_grid": 1, "reasons": {"no_grid": 1, "empty_file": 1}}, "solved_share": 0.5, "correction_rate": 0.0, "mean_confidence": 0.9977285, "confidence_histogram": [{"grids": 0, "up_to": 0.1}, {"grids": 0, "up_to": 0.3}, {"grids": 0, "up_to": 0.5}, {"grids": 0, "up_to": 0.7}, {"grids": 0, "up_to": 0.8}, {"grids": 0, "up_to": 0.9}, {"grids": 0, "up_to": 0.95}, {"grids": 0, "up_to": 0.99}, {"grids": 1, "up_to": 0.999}, {"grids": 1, "up_to": 1.0}]}', '{"run": "finished", "read": 2, "cells": {"ece": 0.00001304679446750217, "mce": 0.00001304679446750217, "nll": 0.000013049708970541212, "bins": [{"to": 0.06666666666666667, "from": 0.0, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.13333333333333333, "from": 0.06666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.2, "from": 0.13333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.26666666666666666, "from": 0.2, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.3333333333333333, "from": 0.26666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4, "from": 0.3333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4666666666666667, "from": 0.4, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.5333333333333333, "from": 0.4666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6, "from": 0.5333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6666666666666666, "from": 0.6, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.7333333333333333, "from": 0.6666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8, "from": 0.7333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8666666666666667, "from": 0.8, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.9333333333333333, "from": 0.8666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 1.0, "from": 0.9333333333333333, "count": 162, "accuracy": 1.0, "confidence": 0.9999869532055325}], "brier": 0.000000009112204833476112, "binned_brier": 0.00000000017021884587724523, "classwise_ece": 0.0000026140710113369714}, "found": 2, "model": {"networks": "18ecbbd946d19e42503cee083d207d2cf245662b693a9f9149aaff32822b20c4", "calibration": "edee1d661738cbee7673e40e53f02e7b0b63fe73d9dfa889fc40666394567f62"}, "notes": [], "print": {"f1": 1.0, "both": 60, "actual": 60, "recall": 1.0, "reported": 60, "precision": 1.0}, "speed": 62.617031231371435, "wrong": 0, "missed": [], "slices": [{"read": 2, "cells": {"ece": 0.00001304679446750217, "mce": 0.00001304679446750217, "nll": 0.000013049708970541212, "bins": [{"to": 0.06666666666666667, "from": 0.0, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.13333333333333333, "from": 0.06666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.2, "from": 0.13333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.26666666666666666, "from": 0.2, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.3333333333333333, "from": 0.26666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4, "from": 0.3333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4666666666666667, "from": 0.4, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.5333333333333333, "from": 0.4666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6, "from": 0.5333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6666666666666666, "from": 0.6, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.7333333333333333, "from": 0.6666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8, "from": 0.7333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8666666666666667, "from": 0.8, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.9333333333333333, "from": 0.8666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 1.0, "from": 0.9333333333333333, "count": 162, "accuracy": 1.0, "confidence": 0.9999869532055325}], "brier": 0.000000009112204833476112, "binned_brier": 0.00000000017021884587724523, "classwise_ece": 0.0000026140710113369714}, "found": 2, "print": {"f1": 1.0, "both": 60, "actual": 60, "recall": 1.0, "reported": 60, "precision": 1.0}, "value": "s3://ninefold/photos.tar.gz", "wrong": 0, "column": "source", "solved": 2, "styled": 2, "labelled": 2, "mistakes": {"f1": 1.0, "both": 2, "actual": 2, "recall": 1.0, "reported": 2, "precision": 1.0}, "unjudged": 0, "unsolved": 0, "confusion": [[50, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 13, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 10, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 12, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 12, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 13, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 12, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 15, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 13]], "acceptance": [{"read": 1, "grids": 1, "accepted": 0.5, "accuracy": 1.0, "min_confidence": 0.9993}, {"read": 2, "grids": 2, "accepted": 1.0, "accuracy": 1.0, "min_confidence": 0.995}], "confidence": {"ece": 0.002271499999999982, "mce": 0.002271499999999982, "nll": 0.0022755653982596256, "bins": [{"to": 0.06666666666666667, "from": 0.0, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.13333333333333333, "from": 0.06666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.2, "from": 0.13333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.26666666666666666, "from": 0.2, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.3333333333333333, "from": 0.26666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4, "from": 0.3333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4666666666666667, "from": 0.4, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.5333333333333333, "from": 0.4666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6, "from": 0.5333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6666666666666666, "from": 0.6, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.7333333333333333, "from": 0.6666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8, "from": 0.7333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8666666666666667, "from": 0.8, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.9333333333333333, "from": 0.8666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 1.0, "from": 0.9333333333333333, "count": 2, "accuracy": 1.0, "confidence": 0.9977285}], "brier": 0.000008109518500000112, "binned_brier": 0.000005159712249999918, "classwise_ece": 0.002271499999999982}, "with_style": 2, "handwriting": {"f1": 1.0, "both": 52, "actual": 52, "recall": 1.0, "reported": 52, "precision": 1.0}, "read_before": 2, "solved_share": 1.0, "cell_accuracy": {"after": 1.0, "before": 1.0}, "grid_accuracy": {"after": 1.0, "before": 1.0}, "unsolved_rate": 0.0, "right_solution": 2, "confusion_before": [[50, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 13, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 10, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 12, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 12, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 13, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 12, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 15, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 13]], "errors_by_position": [[0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0]], "wrong_share_of_solved": 0.0}], "solved": 2, "styled": 2, "profile": {"counts": {"error": 1, "images": 4, "review": 0, "solved": 2, "no_grid": 1, "reasons": {"no_grid": 1, "empty_file": 1}}, "solved_share": 0.5, "correction_rate": 0.0, "mean_confidence": 0.9977285, "confidence_histogram": [{"grids": 0, "up_to": 0.1}, {"grids": 0, "up_to": 0.3}, {"grids": 0, "up_to": 0.5}, {"grids": 0, "up_to": 0.7}, {"grids": 0, "up_to": 0.8}, {"grids": 0, "up_to": 0.9}, {"grids": 0, "up_to": 0.95}, {"grids": 0, "up_to": 0.99}, {"grids": 1, "up_to": 0.999}, {"grids": 1, "up_to": 1.0}]}, "finished": true, "labelled": 2, "mistakes": {"f1": 1.0, "both": 2, "actual": 2, "recall": 1.0, "reported": 2, "precision": 1.0}, "unjudged": 0, "unsolved": 0, "confusion": [[50, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 13, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 10, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 12, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 12, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 13, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 12, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 15, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 13]], "unmatched": {"count": 0, "examples": []}, "acceptance": [{"read": 1, "grids": 1, "accepted": 0.5, "accuracy": 1.0, "min_confidence": 0.9993}, {"read": 2, "grids": 2, "accepted": 1.0, "accuracy": 1.0, "min_confidence": 0.995}], "confidence": {"ece": 0.002271499999999982, "mce": 0.002271499999999982, "nll": 0.0022755653982596256, "bins": [{"to": 0.06666666666666667, "from": 0.0, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.13333333333333333, "from": 0.06666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.2, "from": 0.13333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.26666666666666666, "from": 0.2, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.3333333333333333, "from": 0.26666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4, "from": 0.3333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4666666666666667, "from": 0.4, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.5333333333333333, "from": 0.4666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6, "from": 0.5333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6666666666666666, "from": 0.6, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.7333333333333333, "from": 0.6666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8, "from": 0.7333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8666666666666667, "from": 0.8, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.9333333333333333, "from": 0.8666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 1.0, "from": 0.9333333333333333, "count": 2, "accuracy": 1.0, "confidence": 0.9977285}], "brier": 0.000008109518500000112, "binned_brier": 0.000005159712249999918, "classwise_ece": 0.002271499999999982}, "unlabelled": {"count": 2, "examples": ["dot.gif", "empty.jpg"]}, "with_style": 2, "handwriting": {"f1": 1.0, "both": 52, "actual": 52, "recall": 1.0, "reported": 52, "precision": 1.0}, "read_before": 2, "missed_count": 0, "solved_share": 1.0, "cell_accuracy": {"after": 1.0, "before": 1.0}, "grid_accuracy": {"after": 1.0, "before": 1.0}, "unsolved_rate": 0.0, "right_solution": 2, "wrongly_solved": [], "confusion_before": [[50, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 13, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 10, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 12, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 12, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 13, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 12, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 15, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 13]], "errors_by_position": [[0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0]], "wrong_share_of_solved": 0.0}', NULL, '2027-01-07 13:33:09.617831+00');
INSERT INTO public.evaluations VALUES (2, '{"counts": {"error": 1, "images": 4, "review": 0, "solved": 2, "no_grid": 1, "reasons": {"no_grid": 1, "empty_file": 1}}, "solved_share": 0.5, "correction_rate": 0.0, "mean_confidence": 0.9977285, "confidence_histogram": [{"grids": 0, "up_to": 0.1}, {"grids": 0, "up_to": 0.3}, {"grids": 0, "up_to": 0.5}, {"grids": 0, "up_to": 0.7}, {"grids": 0, "up_to": 0.8}, {"grids": 0, "up_to": 0.9}, {"grids": 0, "up_to": 0.95}, {"grids": 0, "up_to": 0.99}, {"grids": 1, "up_to": 0.999}, {"grids": 1, "up_to": 1.0}]}', '{"run": "nightly-20270107T133310Z-18ecbbd946d1-edee1d66", "read": 2, "cells": {"ece": 0.00001304679446750217, "mce": 0.00001304679446750217, "nll": 0.000013049708970541212, "bins": [{"to": 0.06666666666666667, "from": 0.0, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.13333333333333333, "from": 0.06666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.2, "from": 0.13333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.26666666666666666, "from": 0.2, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.3333333333333333, "from": 0.26666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4, "from": 0.3333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4666666666666667, "from": 0.4, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.5333333333333333, "from": 0.4666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6, "from": 0.5333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6666666666666666, "from": 0.6, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.7333333333333333, "from": 0.6666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8, "from": 0.7333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8666666666666667, "from": 0.8, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.9333333333333333, "from": 0.8666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 1.0, "from": 0.9333333333333333, "count": 162, "accuracy": 1.0, "confidence": 0.9999869532055325}], "brier": 0.000000009112204833476112, "binned_brier": 0.00000000017021884587724523, "classwise_ece": 0.0000026140710113369714}, "found": 2, "model": {"networks": "18ecbbd946d19e42503cee083d207d2cf245662b693a9f9149aaff32822b20c4", "calibration": "edee1d661738cbee7673e40e53f02e7b0b63fe73d9dfa889fc40666394567f62"}, "notes": [], "print": {"f1": 1.0, "both": 60, "actual": 60, "recall": 1.0, "reported": 60, "precision": 1.0}, "speed": 78.17008215206613, "wrong": 0, "missed": [], "slices": [{"read": 2, "cells": {"ece": 0.00001304679446750217, "mce": 0.00001304679446750217, "nll": 0.000013049708970541212, "bins": [{"to": 0.06666666666666667, "from": 0.0, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.13333333333333333, "from": 0.06666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.2, "from": 0.13333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.26666666666666666, "from": 0.2, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.3333333333333333, "from": 0.26666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4, "from": 0.3333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4666666666666667, "from": 0.4, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.5333333333333333, "from": 0.4666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6, "from": 0.5333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6666666666666666, "from": 0.6, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.7333333333333333, "from": 0.6666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8, "from": 0.7333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8666666666666667, "from": 0.8, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.9333333333333333, "from": 0.8666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 1.0, "from": 0.9333333333333333, "count": 162, "accuracy": 1.0, "confidence": 0.9999869532055325}], "brier": 0.000000009112204833476112, "binned_brier": 0.00000000017021884587724523, "classwise_ece": 0.0000026140710113369714}, "found": 2, "print": {"f1": 1.0, "both": 60, "actual": 60, "recall": 1.0, "reported": 60, "precision": 1.0}, "value": "s3://ninefold/photos.tar.gz", "wrong": 0, "column": "source", "solved": 2, "styled": 2, "labelled": 2, "mistakes": {"f1": 1.0, "both": 2, "actual": 2, "recall": 1.0, "reported": 2, "precision": 1.0}, "unjudged": 0, "unsolved": 0, "confusion": [[50, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 13, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 10, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 12, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 12, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 13, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 12, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 15, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 13]], "acceptance": [{"read": 1, "grids": 1, "accepted": 0.5, "accuracy": 1.0, "min_confidence": 0.9993}, {"read": 2, "grids": 2, "accepted": 1.0, "accuracy": 1.0, "min_confidence": 0.995}], "confidence": {"ece": 0.002271499999999982, "mce": 0.002271499999999982, "nll": 0.0022755653982596256, "bins": [{"to": 0.06666666666666667, "from": 0.0, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.13333333333333333, "from": 0.06666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.2, "from": 0.13333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.26666666666666666, "from": 0.2, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.3333333333333333, "from": 0.26666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4, "from": 0.3333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4666666666666667, "from": 0.4, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.5333333333333333, "from": 0.4666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6, "from": 0.5333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6666666666666666, "from": 0.6, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.7333333333333333, "from": 0.6666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8, "from": 0.7333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8666666666666667, "from": 0.8, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.9333333333333333, "from": 0.8666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 1.0, "from": 0.9333333333333333, "count": 2, "accuracy": 1.0, "confidence": 0.9977285}], "brier": 0.000008109518500000112, "binned_brier": 0.000005159712249999918, "classwise_ece": 0.002271499999999982}, "with_style": 2, "handwriting": {"f1": 1.0, "both": 52, "actual": 52, "recall": 1.0, "reported": 52, "precision": 1.0}, "read_before": 2, "solved_share": 1.0, "cell_accuracy": {"after": 1.0, "before": 1.0}, "grid_accuracy": {"after": 1.0, "before": 1.0}, "unsolved_rate": 0.0, "right_solution": 2, "confusion_before": [[50, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 13, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 10, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 12, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 12, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 13, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 12, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 15, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 13]], "errors_by_position": [[0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0]], "wrong_share_of_solved": 0.0}], "solved": 2, "styled": 2, "profile": {"counts": {"error": 1, "images": 4, "review": 0, "solved": 2, "no_grid": 1, "reasons": {"no_grid": 1, "empty_file": 1}}, "solved_share": 0.5, "correction_rate": 0.0, "mean_confidence": 0.9977285, "confidence_histogram": [{"grids": 0, "up_to": 0.1}, {"grids": 0, "up_to": 0.3}, {"grids": 0, "up_to": 0.5}, {"grids": 0, "up_to": 0.7}, {"grids": 0, "up_to": 0.8}, {"grids": 0, "up_to": 0.9}, {"grids": 0, "up_to": 0.95}, {"grids": 0, "up_to": 0.99}, {"grids": 1, "up_to": 0.999}, {"grids": 1, "up_to": 1.0}]}, "finished": true, "labelled": 2, "mistakes": {"f1": 1.0, "both": 2, "actual": 2, "recall": 1.0, "reported": 2, "precision": 1.0}, "unjudged": 0, "unsolved": 0, "confusion": [[50, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 13, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 10, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 12, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 12, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 13, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 12, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 15, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 13]], "unmatched": {"count": 0, "examples": []}, "acceptance": [{"read": 1, "grids": 1, "accepted": 0.5, "accuracy": 1.0, "min_confidence": 0.9993}, {"read": 2, "grids": 2, "accepted": 1.0, "accuracy": 1.0, "min_confidence": 0.995}], "confidence": {"ece": 0.002271499999999982, "mce": 0.002271499999999982, "nll": 0.0022755653982596256, "bins": [{"to": 0.06666666666666667, "from": 0.0, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.13333333333333333, "from": 0.06666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.2, "from": 0.13333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.26666666666666666, "from": 0.2, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.3333333333333333, "from": 0.26666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4, "from": 0.3333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4666666666666667, "from": 0.4, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.5333333333333333, "from": 0.4666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6, "from": 0.5333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6666666666666666, "from": 0.6, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.7333333333333333, "from": 0.6666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8, "from": 0.7333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8666666666666667, "from": 0.8, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.9333333333333333, "from": 0.8666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 1.0, "from": 0.9333333333333333, "count": 2, "accuracy": 1.0, "confidence": 0.9977285}], "brier": 0.000008109518500000112, "binned_brier": 0.000005159712249999918, "classwise_ece": 0.002271499999999982}, "unlabelled": {"count": 2, "examples": ["dot.gif", "empty.jpg"]}, "with_style": 2, "handwriting": {"f1": 1.0, "both": 52, "actual": 52, "recall": 1.0, "reported": 52, "precision": 1.0}, "read_before": 2, "missed_count": 0, "solved_share": 1.0, "cell_accuracy": {"after": 1.0, "before": 1.0}, "grid_accuracy": {"after": 1.0, "before": 1.0}, "unsolved_rate": 0.0, "right_solution": 2, "wrongly_solved": [], "confusion_before": [[50, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 13, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 10, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 12, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 12, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 13, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 12, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 15, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 13]], "errors_by_position": [[0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0]], "wrong_share_of_solved": 0.0}', NULL, '2027-01-07 13:33:10.712903+00');
INSERT INTO public.next_items VALUES (1, 's3://ninefold/photos.tar.gz', 0);
INSERT INTO public.next_items VALUES (2, 's3://ninefold/photos.tar.gz', 0);
INSERT INTO public.next_items VALUES (3, 's3://ninefold/photos.tar.gz', 0);
INSERT INTO public.nights OVERRIDING SYSTEM VALUE VALUES (1, 'nightly', '2027-01-07 13:33:10.305573+00', '{"mode": "wildcard", "work": "s3://ninefold/work", "access": {"region": null, "profile": null, "endpoint": null}, "limits": {"speed": {"slack": null, "at_most": null, "at_least": null, "resolution": null}, "wrong": {"slack": null, "at_most": null, "at_least": null, "resolution": null}, "solved": {"slack": null, "at_most": null, "at_least": null, "resolution": null}, "accuracy": {"slack": null, "at_most": null, "at_least": null, "resolution": null}, "calibration": {"slack": null, "at_most": null, "at_least": null, "resolution": null}}, "standing": null}', '[{"run": "nightly-20270107T133310Z-18ecbbd946d1-edee1d66", "role": "candidate", "model": "first"}, {"run": "nightly-20270107T133310Z-18ecbbd946d1-edee1d66", "role": "promoted", "model": "built-in"}, {"run": "nightly-20270107T133310Z-18ecbbd946d1-edee1d66", "role": "anchor", "model": "built-in"}]', true, '2027-01-07 13:34:10.493708+00', 'pass', '{"against": [{"base": {"run": "nightly-20270107T133310Z-18ecbbd946d1-edee1d66", "read": 2, "cells": {"ece": 0.00001304679446750217, "mce": 0.00001304679446750217, "nll": 0.000013049708970541212, "bins": [{"to": 0.06666666666666667, "from": 0.0, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.13333333333333333, "from": 0.06666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.2, "from": 0.13333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.26666666666666666, "from": 0.2, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.3333333333333333, "from": 0.26666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4, "from": 0.3333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4666666666666667, "from": 0.4, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.5333333333333333, "from": 0.4666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6, "from": 0.5333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6666666666666666, "from": 0.6, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.7333333333333333, "from": 0.6666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8, "from": 0.7333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8666666666666667, "from": 0.8, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.9333333333333333, "from": 0.8666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 1.0, "from": 0.9333333333333333, "count": 162, "accuracy": 1.0, "confidence": 0.9999869532055325}], "brier": 0.000000009112204833476112, "binned_brier": 0.00000000017021884587724523, "classwise_ece": 0.0000026140710113369714}, "found": 2, "model": {"networks": "18ecbbd946d19e42503cee083d207d2cf245662b693a9f9149aaff32822b20c4", "calibration": "edee1d661738cbee7673e40e53f02e7b0b63fe73d9dfa889fc40666394567f62"}, "notes": [], "print": {"f1": 1.0, "both": 60, "actual": 60, "recall": 1.0, "reported": 60, "precision": 1.0}, "speed": 78.17008215206613, "wrong": 0, "missed": [], "slices": [{"read": 2, "cells": {"ece": 0.00001304679446750217, "mce": 0.00001304679446750217, "nll": 0.000013049708970541212, "bins": [{"to": 0.06666666666666667, "from": 0.0, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.13333333333333333, "from": 0.06666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.2, "from": 0.13333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.26666666666666666, "from": 0.2, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.3333333333333333, "from": 0.26666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4, "from": 0.3333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4666666666666667, "from": 0.4, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.5333333333333333, "from": 0.4666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6, "from": 0.5333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6666666666666666, "from": 0.6, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.7333333333333333, "from": 0.6666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8, "from": 0.7333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8666666666666667, "from": 0.8, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.9333333333333333, "from": 0.8666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 1.0, "from": 0.9333333333333333, "count": 162, "accuracy": 1.0, "confidence": 0.9999869532055325}], "brier": 0.000000009112204833476112, "binned_brier": 0.00000000017021884587724523, "classwise_ece": 0.0000026140710113369714}, "found": 2, "print": {"f1": 1.0, "both": 60, "actual": 60, "recall": 1.0, "reported": 60, "precision": 1.0}, "value": "s3://ninefold/photos.tar.gz", "wrong": 0, "column": "source", "solved": 2, "styled": 2, "labelled": 2, "mistakes": {"f1": 1.0, "both": 2, "actual": 2, "recall": 1.0, "reported": 2, "precision": 1.0}, "unjudged": 0, "unsolved": 0, "confusion": [[50, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 13, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 10, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 12, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 12, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 13, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 12, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 15, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 13]], "acceptance": [{"read": 1, "grids": 1, "accepted": 0.5, "accuracy": 1.0, "min_confidence": 0.9993}, {"read": 2, "grids": 2, "accepted": 1.0, "accuracy": 1.0, "min_confidence": 0.995}], "confidence": {"ece": 0.002271499999999982, "mce": 0.002271499999999982, "nll": 0.0022755653982596256, "bins": [{"to": 0.06666666666666667, "from": 0.0, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.13333333333333333, "from": 0.06666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.2, "from": 0.13333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.26666666666666666, "from": 0.2, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.3333333333333333, "from": 0.26666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4, "from": 0.3333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4666666666666667, "from": 0.4, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.5333333333333333, "from": 0.4666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6, "from": 0.5333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6666666666666666, "from": 0.6, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.7333333333333333, "from": 0.6666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8, "from": 0.7333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8666666666666667, "from": 0.8, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.9333333333333333, "from": 0.8666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 1.0, "from": 0.9333333333333333, "count": 2, "accuracy": 1.0, "confidence": 0.9977285}], "brier": 0.000008109518500000112, "binned_brier": 0.000005159712249999918, "classwise_ece": 0.002271499999999982}, "with_style": 2, "handwriting": {"f1": 1.0, "both": 52, "actual": 52, "recall": 1.0, "reported": 52, "precision": 1.0}, "read_before": 2, "solved_share": 1.0, "cell_accuracy": {"after": 1.0, "before": 1.0}, "grid_accuracy": {"after": 1.0, "before": 1.0}, "unsolved_rate": 0.0, "right_solution": 2, "confusion_before": [[50, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 13, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 10, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 12, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 12, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 13, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 12, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 15, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 13]], "errors_by_position": [[0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0]], "wrong_share_of_solved": 0.0}], "solved": 2, "styled": 2, "profile": {"counts": {"error": 1, "images": 4, "review": 0, "solved": 2, "no_grid": 1, "reasons": {"no_grid": 1, "empty_file": 1}}, "solved_share": 0.5, "correction_rate": 0.0, "mean_confidence": 0.9977285, "confidence_histogram": [{"grids": 0, "up_to": 0.1}, {"grids": 0, "up_to": 0.3}, {"grids": 0, "up_to": 0.5}, {"grids": 0, "up_to": 0.7}, {"grids": 0, "up_to": 0.8}, {"grids": 0, "up_to": 0.9}, {"grids": 0, "up_to": 0.95}, {"grids": 0, "up_to": 0.99}, {"grids": 1, "up_to": 0.999}, {"grids": 1, "up_to": 1.0}]}, "finished": true, "labelled": 2, "mistakes": {"f1": 1.0, "both": 2, "actual": 2, "recall": 1.0, "reported": 2, "precision": 1.0}, "unjudged": 0, "unsolved": 0, "confusion": [[50, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 13, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 10, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 12, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 12, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 13, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 12, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 15, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 13]], "unmatched": {"count": 0, "examples": []}, "acceptance": [{"read": 1, "grids": 1, "accepted": 0.5, "accuracy": 1.0, "min_confidence": 0.9993}, {"read": 2, "grids": 2, "accepted": 1.0, "accuracy": 1.0, "min_confidence": 0.995}], "confidence": {"ece": 0.002271499999999982, "mce": 0.002271499999999982, "nll": 0.0022755653982596256, "bins": [{"to": 0.06666666666666667, "from": 0.0, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.13333333333333333, "from": 0.06666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.2, "from": 0.13333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.26666666666666666, "from": 0.2, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.3333333333333333, "from": 0.26666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4, "from": 0.3333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4666666666666667, "from": 0.4, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.5333333333333333, "from": 0.4666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6, "from": 0.5333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6666666666666666, "from": 0.6, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.7333333333333333, "from": 0.6666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8, "from": 0.7333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8666666666666667, "from": 0.8, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.9333333333333333, "from": 0.8666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 1.0, "from": 0.9333333333333333, "count": 2, "accuracy": 1.0, "confidence": 0.9977285}], "brier": 0.000008109518500000112, "binned_brier": 0.000005159712249999918, "classwise_ece": 0.002271499999999982}, "model_name": "built-in", "trained_on": {"count": 0, "examples": []}, "unlabelled": {"count": 2, "examples": ["dot.gif", "empty.jpg"]}, "with_style": 2, "handwriting": {"f1": 1.0, "both": 52, "actual": 52, "recall": 1.0, "reported": 52, "precision": 1.0}, "read_before": 2, "missed_count": 0, "solved_share": 1.0, "calibrated_on": {"count": 0, "examples": []}, "cell_accuracy": {"after": 1.0, "before": 1.0}, "grid_accuracy": {"after": 1.0, "before": 1.0}, "unsolved_rate": 0.0, "right_solution": 2, "wrongly_solved": [], "confusion_before": [[50, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 13, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 10, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 12, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 12, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 13, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 12, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 15, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 13]], "errors_by_position": [[0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0]], "wrong_share_of_solved": 0.0}, "role": "promoted", "broke": [], "drift": null, "images": 2, "mended": [], "puzzles": 2, "verdict": "pass", "findings": [{"why": null, "base": 1.0, "slice": null, "images": 2, "measure": "accuracy", "verdict": "pass", "interval": [0.0, 0.0], "candidate": 1.0}, {"why": null, "base": 1.0, "slice": null, "images": 2, "measure": "solved", "verdict": "pass", "interval": [0.0, 0.0], "candidate": 1.0}, {"why": null, "base": 0.0, "slice": null, "images": 2, "measure": "wrong", "verdict": "pass", "interval": [0.0, 0.0], "candidate": 0.0}, {"why": null, "base": 0.002271503210067749, "slice": null, "images": 2, "measure": "calibration", "verdict": "pass", "interval": [0.0, 0.0], "candidate": 0.002271503210067749}], "problems": [], "candidate": {"run": "nightly-20270107T133310Z-18ecbbd946d1-edee1d66", "read": 2, "cells": {"ece": 0.00001304679446750217, "mce": 0.00001304679446750217, "nll": 0.000013049708970541212, "bins": [{"to": 0.06666666666666667, "from": 0.0, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.13333333333333333, "from": 0.06666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.2, "from": 0.13333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.26666666666666666, "from": 0.2, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.3333333333333333, "from": 0.26666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4, "from": 0.3333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4666666666666667, "from": 0.4, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.5333333333333333, "from": 0.4666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6, "from": 0.5333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6666666666666666, "from": 0.6, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.7333333333333333, "from": 0.6666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8, "from": 0.7333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8666666666666667, "from": 0.8, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.9333333333333333, "from": 0.8666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 1.0, "from": 0.9333333333333333, "count": 162, "accuracy": 1.0, "confidence": 0.9999869532055325}], "brier": 0.000000009112204833476112, "binned_brier": 0.00000000017021884587724523, "classwise_ece": 0.0000026140710113369714}, "found": 2, "model": {"networks": "18ecbbd946d19e42503cee083d207d2cf245662b693a9f9149aaff32822b20c4", "calibration": "edee1d661738cbee7673e40e53f02e7b0b63fe73d9dfa889fc40666394567f62"}, "notes": [], "print": {"f1": 1.0, "both": 60, "actual": 60, "recall": 1.0, "reported": 60, "precision": 1.0}, "speed": 78.17008215206613, "wrong": 0, "missed": [], "slices": [{"read": 2, "cells": {"ece": 0.00001304679446750217, "mce": 0.00001304679446750217, "nll": 0.000013049708970541212, "bins": [{"to": 0.06666666666666667, "from": 0.0, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.13333333333333333, "from": 0.06666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.2, "from": 0.13333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.26666666666666666, "from": 0.2, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.3333333333333333, "from": 0.26666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4, "from": 0.3333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4666666666666667, "from": 0.4, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.5333333333333333, "from": 0.4666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6, "from": 0.5333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6666666666666666, "from": 0.6, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.7333333333333333, "from": 0.6666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8, "from": 0.7333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8666666666666667, "from": 0.8, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.9333333333333333, "from": 0.8666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 1.0, "from": 0.9333333333333333, "count": 162, "accuracy": 1.0, "confidence": 0.9999869532055325}], "brier": 0.000000009112204833476112, "binned_brier": 0.00000000017021884587724523, "classwise_ece": 0.0000026140710113369714}, "found": 2, "print": {"f1": 1.0, "both": 60, "actual": 60, "recall": 1.0, "reported": 60, "precision": 1.0}, "value": "s3://ninefold/photos.tar.gz", "wrong": 0, "column": "source", "solved": 2, "styled": 2, "labelled": 2, "mistakes": {"f1": 1.0, "both": 2, "actual": 2, "recall": 1.0, "reported": 2, "precision": 1.0}, "unjudged": 0, "unsolved": 0, "confusion": [[50, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 13, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 10, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 12, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 12, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 13, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 12, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 15, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 13]], "acceptance": [{"read": 1, "grids": 1, "accepted": 0.5, "accuracy": 1.0, "min_confidence": 0.9993}, {"read": 2, "grids": 2, "accepted": 1.0, "accuracy": 1.0, "min_confidence": 0.995}], "confidence": {"ece": 0.002271499999999982, "mce": 0.002271499999999982, "nll": 0.0022755653982596256, "bins": [{"to": 0.06666666666666667, "from": 0.0, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.13333333333333333, "from": 0.06666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.2, "from": 0.13333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.26666666666666666, "from": 0.2, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.3333333333333333, "from": 0.26666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4, "from": 0.3333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4666666666666667, "from": 0.4, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.5333333333333333, "from": 0.4666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6, "from": 0.5333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6666666666666666, "from": 0.6, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.7333333333333333, "from": 0.6666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8, "from": 0.7333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8666666666666667, "from": 0.8, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.9333333333333333, "from": 0.8666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 1.0, "from": 0.9333333333333333, "count": 2, "accuracy": 1.0, "confidence": 0.9977285}], "brier": 0.000008109518500000112, "binned_brier": 0.000005159712249999918, "classwise_ece": 0.002271499999999982}, "with_style": 2, "handwriting": {"f1": 1.0, "both": 52, "actual": 52, "recall": 1.0, "reported": 52, "precision": 1.0}, "read_before": 2, "solved_share": 1.0, "cell_accuracy": {"after": 1.0, "before": 1.0}, "grid_accuracy": {"after": 1.0, "before": 1.0}, "unsolved_rate": 0.0, "right_solution": 2, "confusion_before": [[50, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 13, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 10, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 12, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 12, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 13, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 12, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 15, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 13]], "errors_by_position": [[0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0]], "wrong_share_of_solved": 0.0}], "solved": 2, "styled": 2, "profile": {"counts": {"error": 1, "images": 4, "review": 0, "solved": 2, "no_grid": 1, "reasons": {"no_grid": 1, "empty_file": 1}}, "solved_share": 0.5, "correction_rate": 0.0, "mean_confidence": 0.9977285, "confidence_histogram": [{"grids": 0, "up_to": 0.1}, {"grids": 0, "up_to": 0.3}, {"grids": 0, "up_to": 0.5}, {"grids": 0, "up_to": 0.7}, {"grids": 0, "up_to": 0.8}, {"grids": 0, "up_to": 0.9}, {"grids": 0, "up_to": 0.95}, {"grids": 0, "up_to": 0.99}, {"grids": 1, "up_to": 0.999}, {"grids": 1, "up_to": 1.0}]}, "finished": true, "labelled": 2, "mistakes": {"f1": 1.0, "both": 2, "actual": 2, "recall": 1.0, "reported": 2, "precision": 1.0}, "unjudged": 0, "unsolved": 0, "confusion": [[50, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 13, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 10, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 12, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 12, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 13, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 12, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 15, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 13]], "unmatched": {"count": 0, "examples": []}, "acceptance": [{"read": 1, "grids": 1, "accepted": 0.5, "accuracy": 1.0, "min_confidence": 0.9993}, {"read": 2, "grids": 2, "accepted": 1.0, "accuracy": 1.0, "min_confidence": 0.995}], "confidence": {"ece": 0.002271499999999982, "mce": 0.002271499999999982, "nll": 0.0022755653982596256, "bins": [{"to": 0.06666666666666667, "from": 0.0, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.13333333333333333, "from": 0.06666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.2, "from": 0.13333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.26666666666666666, "from": 0.2, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.3333333333333333, "from": 0.26666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4, "from": 0.3333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.4666666666666667, "from": 0.4, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.5333333333333333, "from": 0.4666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6, "from": 0.5333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.6666666666666666, "from": 0.6, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.7333333333333333, "from": 0.6666666666666666, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8, "from": 0.7333333333333333, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.8666666666666667, "from": 0.8, "count": 0, "accuracy": null, "confidence": null}, {"to": 0.9333333333333333, "from": 0.8666666666666667, "count": 0, "accuracy": null, "confidence": null}, {"to": 1.0, "from": 0.9333333333333333, "count": 2, "accuracy": 1.0, "confidence": 0.9977285}], "brier": 0.000008109518500000112, "binned_brier": 0.000005159712249999918, "classwise_ece": 0.002271499999999982}, "model_name": "first", "trained_on": {"count": 0, "examples": []}, "unlabelled": {"count": 2, "examples": ["dot.gif", "empty.jpg"]}, "with_style": 2, "handwriting": {"f1": 1.0, "both": 52, "actual": 52, "recall": 1.0, "reported": 52, "precision": 1.0}, "read_before": 2, "missed_count": 0, "solved_share": 1.0, "calibrated_on": {"count": 0, "examples": []}, "cell_accuracy": {"after": 1.0, "before": 1.0}, "grid_accuracy": {"after": 1.0, "before": 1.0}, "unsolved_rate": 0.0, "right_solution": 2, "wrongly_solved": [], "confusion_before": [[50, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 13, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 10, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 12, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 12, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 13, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 12, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 15, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 13]], "errors_by_position": [[0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0]], "wrong_share_of_solved": 0.0}, "broke_count": 0, "mended_count": 0}], "verdict": "pass"}', NULL, '2027-01-07 13:33:10.493708+00', '2027-01-07 13:33:10.718351+00');
INSERT INTO public.objects VALUES (1, 's3://ninefold/photos.tar.gz', 'photos.tar.gz', '537ec98e2a7972c55ec59058b00a42b8', NULL, false, 1, NULL);
INSERT INTO public.objects VALUES (2, 's3://ninefold/photos.tar.gz', 'photos.tar.gz', '537ec98e2a7972c55ec59058b00a42b8', NULL, false, 1, NULL);
INSERT INTO public.objects VALUES (3, 's3://ninefold/photos.tar.gz', 'photos.tar.gz', '537ec98e2a7972c55ec59058b00a42b8', NULL, false, 1, NULL);
INSERT INTO public.records VALUES (1, 's3://ninefold/photos.tar.gz', 0, 0, 0, '000000.jpg', '1cda29e7fd2273ba522f8793816ed7a95be1abd6703c60ce861a26f2d9389483', 'solved', NULL, NULL, '258991746917246583643785129374518962129367854865492371792653418486179235531824697', '050900040900206080600080100074000962100360804065000001002053400000000000501000007', '258931746917246583643785129374518962129367854865492371792653418486179235531824697', '[{"col": 5, "row": 1, "correct": 3, "written": 9, "confidence": 0.999712}]', '[]', 0.999446, '[[48.7, 12.1], [306.3, 9.8], [308.2, 266.6], [50.3, 268.4]]', '000000000000000000000000000000000000000000000000000000000000000000000000000000000', 2, '101011101011010101011101011100111000011001010100111110110100011111111111010111110', '[]');
INSERT INTO public.records VALUES (1, 's3://ninefold/photos.tar.gz', 1, 0, 0, '000001.jpg', '597afa82215b4325d17582e449a20f57272df14398c2b208737e1b127e8e4e36', 'solved', NULL, NULL, '810060205700090486002840000000001000040050002000078300000080060080039510900010706', '810060205700090486002840000000001000040050002000078300000080060080039510900010700', '814763295735192486692845137378421659149356872526978341451287963287639514963514728', '[{"col": 9, "row": 9, "correct": 8, "written": 6, "confidence": 0.996109}]', '[]', 0.996011, '[[50.2, 18.5], [279.0, 21.0], [276.4, 250.1], [47.2, 248.3]]', '000000000000000000000000000000000000000000000000000000000000000000000000000000000', 2, '000000000000000000000000000000000000000000000000000000000000000000000000000000001', '[]');
INSERT INTO public.records VALUES (1, 's3://ninefold/photos.tar.gz', 2, 0, 0, 'dot.gif', '6adc3d4c1056996e4e8b765a62604c78b1f867cceb3b15d0b9bedb7c4857f992', 'no_grid', 'no_grid', 'No 9 by 9 Sudoku grid was found.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, NULL, NULL);
INSERT INTO public.records VALUES (1, 's3://ninefold/photos.tar.gz', 3, 0, 0, 'empty.jpg', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', 'error', 'empty_file', 'The file is empty.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, NULL, NULL);
INSERT INTO public.records VALUES (2, 's3://ninefold/photos.tar.gz', 0, 0, 0, '000000.jpg', '1cda29e7fd2273ba522f8793816ed7a95be1abd6703c60ce861a26f2d9389483', 'solved', NULL, NULL, '258991746917246583643785129374518962129367854865492371792653418486179235531824697', '050900040900206080600080100074000962100360804065000001002053400000000000501000007', '258931746917246583643785129374518962129367854865492371792653418486179235531824697', '[{"col": 5, "row": 1, "correct": 3, "written": 9, "confidence": 0.999712}]', '[]', 0.999446, '[[48.7, 12.1], [306.3, 9.8], [308.2, 266.6], [50.3, 268.4]]', '000000000000000000000000000000000000000000000000000000000000000000000000000000000', 4, '101011101011010101011101011100111000011001010100111110110100011111111111010111110', '[]');
INSERT INTO public.records VALUES (2, 's3://ninefold/photos.tar.gz', 1, 0, 0, '000001.jpg', '597afa82215b4325d17582e449a20f57272df14398c2b208737e1b127e8e4e36', 'solved', NULL, NULL, '810060205700090486002840000000001000040050002000078300000080060080039510900010706', '810060205700090486002840000000001000040050002000078300000080060080039510900010700', '814763295735192486692845137378421659149356872526978341451287963287639514963514728', '[{"col": 9, "row": 9, "correct": 8, "written": 6, "confidence": 0.996109}]', '[]', 0.996011, '[[50.2, 18.5], [279.0, 21.0], [276.4, 250.1], [47.2, 248.3]]', '000000000000000000000000000000000000000000000000000000000000000000000000000000000', 4, '000000000000000000000000000000000000000000000000000000000000000000000000000000001', '[]');
INSERT INTO public.records VALUES (2, 's3://ninefold/photos.tar.gz', 2, 0, 0, 'dot.gif', '6adc3d4c1056996e4e8b765a62604c78b1f867cceb3b15d0b9bedb7c4857f992', 'no_grid', 'no_grid', 'No 9 by 9 Sudoku grid was found.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 4, NULL, NULL);
INSERT INTO public.records VALUES (2, 's3://ninefold/photos.tar.gz', 3, 0, 0, 'empty.jpg', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', 'error', 'empty_file', 'The file is empty.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 4, NULL, NULL);
INSERT INTO public.registry VALUES ('{"anchor": null, "models": [{"name": "first", "model": {"networks": "18ecbbd946d19e42503cee083d207d2cf245662b693a9f9149aaff32822b20c4", "calibration": "edee1d661738cbee7673e40e53f02e7b0b63fe73d9dfa889fc40666394567f62"}, "added_at": "2027-01-07T13:33:08Z", "location": "s3://ninefold/work/models/9f609f4f69bae9477027f66a5c922bdb4620be9c2923edcbaa8f78dbd5a1a73f"}], "promotions": []}');
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (1, 'finished', 2, 'finished_with_errors', '{"mode": "wildcard", "model": {"networks": "18ecbbd946d19e42503cee083d207d2cf245662b693a9f9149aaff32822b20c4", "calibration": "edee1d661738cbee7673e40e53f02e7b0b63fe73d9dfa889fc40666394567f62"}, "rules": 2, "access": {"region": null, "profile": null, "endpoint": null}, "bundle": "s3://ninefold/work/models/9f609f4f69bae9477027f66a5c922bdb4620be9c2923edcbaa8f78dbd5a1a73f", "folder": "s3://ninefold/work/runs/47da67018c2947f0c0c08f168dc6d680", "photos": null, "redo_of": null, "sources": [{"name": "s3://ninefold/photos.tar.gz", "location": "s3://ninefold/photos.tar.gz"}], "calibration": {"role": 2.0, "sight": {"hidden": 2.0, "location": 26.0, "orientation": 0.6}, "margin": 3.0, "careless": 0.75, "wildcard": 0.793, "temperature": 1.0, "repair_limit": 8.0, "confidence_slope": 0.844, "confidence_intercept": -0.157}}', '{}', 0, true, '2027-01-07 13:33:09.0489+00', '2027-01-07 13:33:09.0489+00', '2027-01-07 13:33:09.546241+00', '{"url": "s3://ninefold/work/runs/47da67018c2947f0c0c08f168dc6d680/labels/8b0fbb212d658ef5ee27db9786346ed17cd04693936824c60b6b9bac12f63336.jsonl", "etag": "56069bd21fd5ca4a975a1acb96aa19bd", "size": 793}', true, '-infinity', DEFAULT, 0, false, NULL, '-infinity', NULL);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (3, 'waiting', 2, 'running', '{"mode": "wildcard", "model": {"networks": "18ecbbd946d19e42503cee083d207d2cf245662b693a9f9149aaff32822b20c4", "calibration": "edee1d661738cbee7673e40e53f02e7b0b63fe73d9dfa889fc40666394567f62"}, "rules": 2, "access": {"region": null, "profile": null, "endpoint": null}, "bundle": "s3://ninefold/work/models/9f609f4f69bae9477027f66a5c922bdb4620be9c2923edcbaa8f78dbd5a1a73f", "folder": "s3://ninefold/work/runs/92877adff474636cb7437aa04f14a968", "photos": null, "redo_of": null, "sources": [{"name": "s3://ninefold/photos.tar.gz", "location": "s3://ninefold/photos.tar.gz"}], "calibration": {"role": 2.0, "sight": {"hidden": 2.0, "location": 26.0, "orientation": 0.6}, "margin": 3.0, "careless": 0.75, "wildcard": 0.793, "temperature": 1.0, "repair_limit": 8.0, "confidence_slope": 0.844, "confidence_intercept": -0.157}}', '{}', 0, false, '2027-01-07 13:33:11.186172+00', '2027-01-07 13:33:11.186172+00', NULL, NULL, false, '-infinity', DEFAULT, 0, false, NULL, '-infinity', NULL);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (2, 'nightly-20270107T133310Z-18ecbbd946d1-edee1d66', 2, 'finished_with_errors', '{"mode": "wildcard", "model": {"networks": "18ecbbd946d19e42503cee083d207d2cf245662b693a9f9149aaff32822b20c4", "calibration": "edee1d661738cbee7673e40e53f02e7b0b63fe73d9dfa889fc40666394567f62"}, "rules": 2, "access": {"region": null, "profile": null, "endpoint": null}, "bundle": "s3://ninefold/work/models/9f609f4f69bae9477027f66a5c922bdb4620be9c2923edcbaa8f78dbd5a1a73f", "folder": "s3://ninefold/work/runs/d5f25e4e5afd230f6ce01e752466d540", "photos": null, "redo_of": null, "sources": [{"name": "s3://ninefold/photos.tar.gz", "location": "s3://ninefold/photos.tar.gz"}], "calibration": {"role": 2.0, "sight": {"hidden": 2.0, "location": 26.0, "orientation": 0.6}, "margin": 3.0, "careless": 0.75, "wildcard": 0.793, "temperature": 1.0, "repair_limit": 8.0, "confidence_slope": 0.844, "confidence_intercept": -0.157}}', '{}', 0, true, '2027-01-07 13:33:10.186135+00', '2027-01-07 13:33:10.186135+00', '2027-01-07 13:33:10.474761+00', '{"url": "s3://ninefold/work/runs/d5f25e4e5afd230f6ce01e752466d540/labels/8b0fbb212d658ef5ee27db9786346ed17cd04693936824c60b6b9bac12f63336.jsonl", "etag": "56069bd21fd5ca4a975a1acb96aa19bd", "size": 793}', true, '-infinity', DEFAULT, 0, false, NULL, '-infinity', NULL);
INSERT INTO public.schedules VALUES ('weekly', '0 2 * * 0', '{"mode": "wildcard", "work": "s3://ninefold/work", "access": {"region": null, "profile": null, "endpoint": null}, "limits": {"speed": {"slack": null, "at_most": null, "at_least": null, "resolution": null}, "wrong": {"slack": null, "at_most": null, "at_least": null, "resolution": null}, "solved": {"slack": null, "at_most": null, "at_least": null, "resolution": null}, "accuracy": {"slack": null, "at_most": null, "at_least": null, "resolution": null}, "calibration": {"slack": null, "at_most": null, "at_least": null, "resolution": null}}, "standing": {"anchor": null, "labels": "s3://ninefold/work/schedules/labels/8b0fbb212d658ef5ee27db9786346ed17cd04693936824c60b6b9bac12f63336.jsonl", "sources": ["s3://ninefold/photos.tar.gz"], "baseline": null, "candidate": "latest"}}', '2027-01-10 02:00:00+00');
INSERT INTO public.tasks OVERRIDING SYSTEM VALUE VALUES (1, 1, 'ingest', 'done', '2027-01-07 13:34:09.125719+00', 1, 1, 0, 0, 0, NULL, NULL, '{"archive": {"format": {"tar": "gzip"}, "object": {"url": "s3://ninefold/photos.tar.gz", "etag": "537ec98e2a7972c55ec59058b00a42b8", "size": 32664}, "source": "s3://ninefold/photos.tar.gz", "first_item": 0}}', NULL, NULL, NULL, 0, 32664, 32664, NULL, NULL, '{}', '2027-01-07 13:33:09.161389+00', 0, '2027-01-07 13:33:09.081037+00', '2027-01-07 13:33:09.066126+00', false, NULL, 0, 0, 0, 8313796035517036800);
INSERT INTO public.tasks OVERRIDING SYSTEM VALUE VALUES (2, 1, 'solver', 'done', '2027-01-07 13:34:09.511765+00', 2, 1, 0, 0, 0, NULL, NULL, '{"batch": {"source": "s3://ninefold/photos.tar.gz", "staged": true, "members": [{"file": "000000.jpg", "item": 0, "place": {"within": {"length": 17557, "offset": 0, "packing": "stored"}}}, {"file": "000001.jpg", "item": 1, "place": {"within": {"length": 16433, "offset": 17557, "packing": "stored"}}}, {"file": "dot.gif", "item": 2, "place": {"within": {"length": 35, "offset": 33990, "packing": "stored"}}}, {"file": "empty.jpg", "item": 3, "place": {"within": {"length": 0, "offset": 34025, "packing": "stored"}}}], "container": {"url": "s3://ninefold/work/runs/47da67018c2947f0c0c08f168dc6d680/staged/0/1-1-0", "etag": "6d728eefaccda567378b0df88f323fd0", "size": 34025}}}', 1, 0, 3, 4, 34025, 0, 's3://ninefold/work/runs/47da67018c2947f0c0c08f168dc6d680/staged/0/1-1-0', '{"url": "s3://ninefold/work/runs/47da67018c2947f0c0c08f168dc6d680/logits/2-1.bin", "etag": "6c58d8eca92a320ce6ee7c14f9d34596", "size": 9806}', '{"solved": 2, "no_grid": 1, "empty_file": 1}', '2027-01-07 13:33:09.53152+00', 0.063880384, '2027-01-07 13:33:09.433635+00', '2027-01-07 13:33:09.066126+00', false, NULL, 4, 2, 1.995457, 890073328752301884);
INSERT INTO public.tasks OVERRIDING SYSTEM VALUE VALUES (3, 2, 'ingest', 'done', '2027-01-07 13:34:10.233914+00', 1, 1, 0, 0, 0, NULL, NULL, '{"archive": {"format": {"tar": "gzip"}, "object": {"url": "s3://ninefold/photos.tar.gz", "etag": "537ec98e2a7972c55ec59058b00a42b8", "size": 32664}, "source": "s3://ninefold/photos.tar.gz", "first_item": 0}}', NULL, NULL, NULL, 0, 32664, 32664, NULL, NULL, '{}', '2027-01-07 13:33:10.289397+00', 0, '2027-01-07 13:33:10.213506+00', '2027-01-07 13:33:10.208293+00', false, NULL, 0, 0, 0, 8313796035517036800);
INSERT INTO public.tasks OVERRIDING SYSTEM VALUE VALUES (4, 2, 'solver', 'done', '2027-01-07 13:34:10.430633+00', 2, 1, 0, 0, 0, NULL, NULL, '{"batch": {"source": "s3://ninefold/photos.tar.gz", "staged": true, "members": [{"file": "000000.jpg", "item": 0, "place": {"within": {"length": 17557, "offset": 0, "packing": "stored"}}}, {"file": "000001.jpg", "item": 1, "place": {"within": {"length": 16433, "offset": 17557, "packing": "stored"}}}, {"file": "dot.gif", "item": 2, "place": {"within": {"length": 35, "offset": 33990, "packing": "stored"}}}, {"file": "empty.jpg", "item": 3, "place": {"within": {"length": 0, "offset": 34025, "packing": "stored"}}}], "container": {"url": "s3://ninefold/work/runs/d5f25e4e5afd230f6ce01e752466d540/staged/0/3-1-0", "etag": "6d728eefaccda567378b0df88f323fd0", "size": 34025}}}', 3, 0, 3, 4, 34025, 0, 's3://ninefold/work/runs/d5f25e4e5afd230f6ce01e752466d540/staged/0/3-1-0', '{"url": "s3://ninefold/work/runs/d5f25e4e5afd230f6ce01e752466d540/logits/4-1.bin", "etag": "6c58d8eca92a320ce6ee7c14f9d34596", "size": 9806}', '{"solved": 2, "no_grid": 1, "empty_file": 1}', '2027-01-07 13:33:10.447037+00', 0.051170472, '2027-01-07 13:33:10.402956+00', '2027-01-07 13:33:10.208293+00', false, NULL, 4, 2, 1.995457, 890073328752301884);
INSERT INTO public.tasks OVERRIDING SYSTEM VALUE VALUES (5, 3, 'ingest', 'waiting', '2027-01-07 13:33:11.207968+00', 0, 0, 0, 0, 0, NULL, NULL, '{"archive": {"format": {"tar": "gzip"}, "object": {"url": "s3://ninefold/photos.tar.gz", "etag": "537ec98e2a7972c55ec59058b00a42b8", "size": 32664}, "source": "s3://ninefold/photos.tar.gz", "first_item": 0}}', NULL, NULL, NULL, 0, 32664, 0, NULL, NULL, NULL, NULL, 0, '2027-01-07 13:33:11.207968+00', '2027-01-07 13:33:11.197719+00', false, NULL, 0, 0, 0, NULL);
INSERT INTO public.workers VALUES (8313796035517036800, 'ingest', '2027-01-07 13:33:09.341036+00', '2027-01-07 13:33:09.341036+00', false, NULL, NULL);
INSERT INTO public.workers VALUES (9080130265144554044, 'perception', '2027-01-07 13:33:09.341036+00', '2027-01-07 13:33:09.341036+00', false, NULL, NULL);
INSERT INTO public.workers VALUES (890073328752301884, 'solver', '2027-01-07 13:33:09.341036+00', '2027-01-07 13:33:09.341036+00', false, NULL, NULL);
INSERT INTO public.workers VALUES (3764697862794097876, 'coordinator', '2027-01-07 13:33:09.341036+00', '2027-01-07 13:33:09.341036+00', false, NULL, NULL);
SELECT pg_catalog.setval('public.nights_id_seq', 1, true);
SELECT pg_catalog.setval('public.runs_changed', 9, true);
SELECT pg_catalog.setval('public.runs_id_seq', 3, true);
SELECT pg_catalog.setval('public.tasks_changed', 18, true);
SELECT pg_catalog.setval('public.tasks_id_seq', 5, true);
ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (stage);
ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_pkey PRIMARY KEY (run_id, "position");
ALTER TABLE ONLY public.evaluations
    ADD CONSTRAINT evaluations_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY public.inherited_batches
    ADD CONSTRAINT inherited_batches_pkey PRIMARY KEY (run_id, source, first_item);
ALTER TABLE ONLY public.next_items
    ADD CONSTRAINT next_items_pkey PRIMARY KEY (run_id, source);
ALTER TABLE ONLY public.nights
    ADD CONSTRAINT nights_name_due_at_key UNIQUE (name, due_at);
ALTER TABLE ONLY public.nights
    ADD CONSTRAINT nights_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.objects
    ADD CONSTRAINT objects_pkey PRIMARY KEY (run_id, source, name);
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (run_id, source, item, page, grid);
ALTER TABLE ONLY public.replacements
    ADD CONSTRAINT replacements_pkey PRIMARY KEY (run_id, source, file);
ALTER TABLE ONLY public.review_notes
    ADD CONSTRAINT review_notes_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_name_key UNIQUE (name);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_parent_first_item_key UNIQUE (parent, first_item);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
CREATE INDEX nights_open ON public.nights USING btree (id) WHERE (verdict IS NULL);
CREATE INDEX records_failed ON public.records USING btree (run_id, source, file) WHERE (status = 'error'::text);
CREATE INDEX runs_open ON public.runs USING btree (id) WHERE (NOT swept);
CREATE INDEX runs_to_evaluate ON public.runs USING btree (id) WHERE (NOT evaluated);
CREATE INDEX runs_watched ON public.runs USING btree (id) WHERE (watch_seconds IS NOT NULL);
CREATE INDEX tasks_due ON public.tasks USING btree (state, due_at) WHERE (state = ANY (ARRAY['queued'::text, 'working'::text]));
CREATE INDEX tasks_of_run ON public.tasks USING btree (run_id);
CREATE INDEX tasks_open ON public.tasks USING btree (run_id, stage, state, id) WHERE (state <> 'done'::text);
CREATE TRIGGER labels_set AFTER UPDATE OF labels ON public.runs FOR EACH ROW EXECUTE FUNCTION public.notify_change();
CREATE TRIGGER night_added AFTER INSERT ON public.nights FOR EACH ROW EXECUTE FUNCTION public.notify_change();
CREATE TRIGGER run_listed AFTER UPDATE OF listing ON public.runs FOR EACH ROW WHEN (old.listing) EXECUTE FUNCTION public.notify_change();
CREATE TRIGGER run_moved AFTER UPDATE OF state ON public.runs FOR EACH ROW EXECUTE FUNCTION public.notify_change();
CREATE TRIGGER task_added AFTER INSERT ON public.tasks FOR EACH STATEMENT EXECUTE FUNCTION public.notify_change();
CREATE TRIGGER task_moved AFTER UPDATE OF state ON public.tasks FOR EACH ROW WHEN ((new.state <> 'queued'::text)) EXECUTE FUNCTION public.notify_change();
ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.evaluations
    ADD CONSTRAINT evaluations_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.inherited_batches
    ADD CONSTRAINT inherited_batches_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.next_items
    ADD CONSTRAINT next_items_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.objects
    ADD CONSTRAINT objects_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.replacements
    ADD CONSTRAINT replacements_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.review_notes
    ADD CONSTRAINT review_notes_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
