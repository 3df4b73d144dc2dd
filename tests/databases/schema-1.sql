SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA graphile_worker;
CREATE TYPE graphile_worker.job_spec AS (
	identifier text,
	payload json,
	queue_name text,
	run_at timestamp with time zone,
	max_attempts smallint,
	job_key text,
	priority smallint,
	flags text[]
);
CREATE FUNCTION graphile_worker._private_return_jobs(worker_id text, job_ids bigint[], recovery_delay_ms bigint DEFAULT NULL::bigint, recovery_error text DEFAULT NULL::text, update_recovery_metadata boolean DEFAULT false) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM 1 FROM graphile_worker._private_jobs AS jobs
    WHERE jobs.id = ANY(job_ids) AND jobs.locked_by = worker_id
    ORDER BY jobs.id
    FOR UPDATE;
    WITH returned AS (
        UPDATE graphile_worker._private_jobs AS jobs
        SET
            attempts = CASE WHEN EXISTS (
                SELECT 1 FROM graphile_worker._private_job_retirements AS retired
                WHERE retired.id = jobs.id
            ) THEN jobs.attempts ELSE GREATEST(0, jobs.attempts - 1) END,
            locked_by = NULL,
            locked_at = NULL,
            run_at = CASE WHEN update_recovery_metadata AND recovery_delay_ms IS NOT NULL
                THEN GREATEST(jobs.run_at, now() + recovery_delay_ms * interval '1 millisecond')
                ELSE jobs.run_at END,
            last_error = CASE WHEN update_recovery_metadata
                THEN COALESCE(recovery_error, jobs.last_error) ELSE jobs.last_error END,
            updated_at = CASE WHEN update_recovery_metadata THEN now() ELSE jobs.updated_at END
        WHERE jobs.id = ANY(job_ids) AND jobs.locked_by = worker_id
        RETURNING jobs.job_queue_id
    )
    UPDATE graphile_worker._private_job_queues AS queues
    SET locked_by = NULL, locked_at = NULL
    FROM returned
    WHERE queues.id = returned.job_queue_id AND queues.locked_by = worker_id;
END;
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE graphile_worker._private_jobs (
    id bigint NOT NULL,
    job_queue_id integer,
    task_id integer NOT NULL,
    payload json DEFAULT '{}'::json NOT NULL,
    priority smallint DEFAULT 0 NOT NULL,
    run_at timestamp with time zone DEFAULT now() NOT NULL,
    attempts smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    last_error text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    key text,
    locked_at timestamp with time zone,
    locked_by text,
    revision integer DEFAULT 0 NOT NULL,
    flags jsonb,
    is_available boolean GENERATED ALWAYS AS (((locked_at IS NULL) AND (attempts < max_attempts))) STORED NOT NULL,
    CONSTRAINT jobs_key_check CHECK (((length(key) > 0) AND (length(key) <= 512))),
    CONSTRAINT jobs_max_attempts_check CHECK ((max_attempts >= 1))
);
CREATE FUNCTION graphile_worker.add_job(identifier text, payload json DEFAULT NULL::json, queue_name text DEFAULT NULL::text, run_at timestamp with time zone DEFAULT NULL::timestamp with time zone, max_attempts integer DEFAULT NULL::integer, job_key text DEFAULT NULL::text, priority integer DEFAULT NULL::integer, flags text[] DEFAULT NULL::text[], job_key_mode text DEFAULT 'replace'::text) RETURNS graphile_worker._private_jobs
    LANGUAGE plpgsql
    AS $$
declare
    v_job graphile_worker._private_jobs;
begin
    if (job_key is null or job_key_mode is null or job_key_mode in ('replace', 'preserve_run_at')) then
        select * into v_job
        from graphile_worker.add_jobs(
            ARRAY[(
                identifier,
                payload,
                queue_name,
                run_at,
                max_attempts::smallint,
                job_key,
                priority::smallint,
                flags
            )::graphile_worker.job_spec],
            (job_key_mode = 'preserve_run_at')
        )
        limit 1;
        if v_job.id is null then
            raise exception 'Unable to schedule job for key "%"', coalesce(job_key, '<null>') using errcode = 'GWNOR';
        end if;
        return v_job;
    elsif job_key_mode = 'unsafe_dedupe' then
        insert into graphile_worker._private_tasks as tasks (identifier)
        select add_job.identifier
        where not exists (
            select 1 from graphile_worker._private_tasks as existing
            where existing.identifier = add_job.identifier
        )
        on conflict do nothing;
        if queue_name is not null then
            insert into graphile_worker._private_job_queues as job_queues (queue_name)
            select add_job.queue_name
            where not exists (
                select 1 from graphile_worker._private_job_queues as existing
                where existing.queue_name = add_job.queue_name
            )
            on conflict do nothing;
        end if;
        insert into graphile_worker._private_jobs as jobs (
            job_queue_id,
            task_id,
            payload,
            run_at,
            max_attempts,
            key,
            priority,
            flags
        )
        select
            job_queues.id,
            tasks.id,
            coalesce(payload, '{}'::json),
            coalesce(run_at, now()),
            coalesce(max_attempts::smallint, 25::smallint),
            job_key,
            coalesce(priority::smallint, 0::smallint),
            (
                select jsonb_object_agg(flag, true)
                from unnest(flags) as item(flag)
            )
        from graphile_worker._private_tasks as tasks
        left join graphile_worker._private_job_queues as job_queues
        on job_queues.queue_name = add_job.queue_name
        where tasks.identifier = add_job.identifier
        on conflict (key)
        do update set
            revision = jobs.revision + 1,
            updated_at = now()
        returning *
        into v_job;
        if v_job.revision = 0 then
            perform pg_notify('jobs:insert', '{"r":' || random()::text || ',"count":1}');
        end if;
        return v_job;
    else
        raise exception 'Invalid job_key_mode value, expected ''replace'', ''preserve_run_at'' or ''unsafe_dedupe''.' using errcode = 'GWBKM';
    end if;
end;
$$;
CREATE FUNCTION graphile_worker.add_jobs(specs graphile_worker.job_spec[], job_key_preserve_run_at boolean DEFAULT false) RETURNS SETOF graphile_worker._private_jobs
    LANGUAGE plpgsql
    AS $$
declare
    locked_key text;
begin
    for locked_key in
        select distinct spec.job_key
        from unnest(specs) spec
        where spec.job_key is not null
        order by spec.job_key
    loop
        perform pg_advisory_xact_lock(hashtext(locked_key));
    end loop;
    perform 1
    from graphile_worker._private_jobs as jobs
    where jobs.key = any(
        array(
            select distinct spec.job_key
            from unnest(specs) spec
            where spec.job_key is not null
        )
    )
    for update;
    insert into graphile_worker._private_tasks as tasks (identifier)
    select distinct spec.identifier
    from unnest(specs) spec
    where not exists (
        select 1 from graphile_worker._private_tasks as existing
        where existing.identifier = spec.identifier
    )
    on conflict do nothing;
    insert into graphile_worker._private_job_queues as job_queues (queue_name)
    select distinct spec.queue_name
    from unnest(specs) spec
    where spec.queue_name is not null
    and not exists (
        select 1 from graphile_worker._private_job_queues as existing
        where existing.queue_name = spec.queue_name
    )
    on conflict do nothing;
    with retired as (
        update graphile_worker._private_jobs as jobs
        set
            key = null,
            attempts = jobs.max_attempts,
            updated_at = now()
        from unnest(specs) spec
        where spec.job_key is not null
        and jobs.key = spec.job_key
        and is_available is not true
        returning jobs.id
    )
    insert into graphile_worker._private_job_retirements(id)
    select id from retired
    on conflict do nothing;
    perform pg_notify('jobs:insert', '{"r":' || random()::text || ',"count":' || array_length(specs, 1)::text || '}');
    return query insert into graphile_worker._private_jobs as jobs (
        job_queue_id,
        task_id,
        payload,
        run_at,
        max_attempts,
        key,
        priority,
        flags
    )
        select
            job_queues.id,
            tasks.id,
            coalesce(spec.payload, '{}'::json),
            coalesce(spec.run_at, now()),
            coalesce(spec.max_attempts, 25),
            spec.job_key,
            coalesce(spec.priority, 0),
            (
                select jsonb_object_agg(flag, true)
                from unnest(spec.flags) as item(flag)
            )
        from unnest(specs) spec
        inner join graphile_worker._private_tasks as tasks
        on tasks.identifier = spec.identifier
        left join graphile_worker._private_job_queues as job_queues
        on job_queues.queue_name = spec.queue_name
    on conflict (key) do update set
        job_queue_id = excluded.job_queue_id,
        task_id = excluded.task_id,
        payload =
            case
            when json_typeof(jobs.payload) = 'array' and json_typeof(excluded.payload) = 'array' then
                (jobs.payload::jsonb || excluded.payload::jsonb)::json
            else
                excluded.payload
            end,
        max_attempts = excluded.max_attempts,
        run_at = (case
            when job_key_preserve_run_at is true and jobs.attempts = 0 then jobs.run_at
            else excluded.run_at
        end),
        priority = excluded.priority,
        revision = jobs.revision + 1,
        flags = excluded.flags,
        attempts = 0,
        last_error = null,
        updated_at = now()
    where jobs.locked_at is null
    returning *;
end;
$$;
CREATE FUNCTION graphile_worker.complete_jobs(job_ids bigint[]) RETURNS SETOF graphile_worker._private_jobs
    LANGUAGE sql
    AS $$
    delete from graphile_worker._private_jobs as jobs
        where id = any(job_ids)
        and (
            locked_at is null
        or
            locked_at < now() - interval '4 hours'
        )
        returning *;
$$;
CREATE FUNCTION graphile_worker.delete_stale_workers(worker_ids text[]) RETURNS void
    LANGUAGE sql
    AS $$
    DELETE FROM graphile_worker._private_workers AS workers
    WHERE workers.id = ANY(worker_ids);
$$;
CREATE FUNCTION graphile_worker.force_unlock_workers(worker_ids text[]) RETURNS void
    LANGUAGE sql
    AS $$
        update graphile_worker._private_jobs as jobs
        set locked_at = null, locked_by = null
        where locked_by = any(worker_ids);
        update graphile_worker._private_job_queues as job_queues
        set locked_at = null, locked_by = null
        where locked_by = any(worker_ids);
$$;
CREATE FUNCTION graphile_worker.list_orphan_locked_workers(stale_threshold interval) RETURNS TABLE(worker_id text)
    LANGUAGE sql
    AS $$
    SELECT DISTINCT locks.locked_by AS worker_id
    FROM (
        SELECT jobs.locked_by, jobs.locked_at
        FROM graphile_worker._private_jobs AS jobs
        WHERE jobs.locked_by IS NOT NULL
        UNION ALL
        SELECT job_queues.locked_by, job_queues.locked_at
        FROM graphile_worker._private_job_queues AS job_queues
        WHERE job_queues.locked_by IS NOT NULL
    ) AS locks
    WHERE locks.locked_at < now() - stale_threshold
    AND NOT EXISTS (
        SELECT 1
        FROM graphile_worker._private_workers AS workers
        WHERE workers.id = locks.locked_by
    );
$$;
CREATE FUNCTION graphile_worker.list_stale_workers(stale_threshold interval) RETURNS TABLE(worker_id text)
    LANGUAGE sql
    AS $$
    SELECT workers.id AS worker_id
    FROM graphile_worker._private_workers AS workers
    WHERE workers.last_heartbeat_at < now() - stale_threshold;
$$;
CREATE FUNCTION graphile_worker.permanently_fail_jobs(job_ids bigint[], error_message text DEFAULT NULL::text) RETURNS SETOF graphile_worker._private_jobs
    LANGUAGE sql
    AS $$
    WITH retired AS (
    UPDATE graphile_worker._private_jobs AS jobs
    SET
        last_error = COALESCE(error_message, 'Manually marked as failed'),
        attempts = max_attempts,
        updated_at = now()
    WHERE id = ANY(job_ids)
    AND (
        locked_at IS NULL
    OR
        locked_at < NOW() - interval '4 hours'
    )
    RETURNING *
    ), marked AS (
        INSERT INTO graphile_worker._private_job_retirements(id)
        SELECT id FROM retired
        ON CONFLICT DO NOTHING
    )
    SELECT * FROM retired;
$$;
CREATE FUNCTION graphile_worker.recover_dead_worker_jobs(worker_ids text[], recovery_delay interval DEFAULT '00:00:00'::interval) RETURNS integer
    LANGUAGE plpgsql
    AS $$
DECLARE
    recovered_count integer := 0;
BEGIN
    -- Take row locks before the statement that reads retirement markers.
    PERFORM 1 FROM graphile_worker._private_jobs AS jobs
    WHERE jobs.locked_by = ANY(worker_ids)
    ORDER BY jobs.id
    FOR UPDATE;
    WITH j AS (
        UPDATE graphile_worker._private_jobs AS jobs
        SET
            attempts = CASE WHEN EXISTS (
                SELECT 1 FROM graphile_worker._private_job_retirements AS retired
                WHERE retired.id = jobs.id
            ) THEN jobs.attempts
                ELSE GREATEST(0, jobs.attempts - 1) END,
            locked_by = NULL,
            locked_at = NULL,
            run_at = GREATEST(jobs.run_at, now() + recovery_delay),
            last_error = 'Job recovered after worker interruption',
            updated_at = now()
        WHERE jobs.locked_by = ANY(worker_ids)
        RETURNING jobs.job_queue_id
    )
    SELECT COUNT(*) INTO recovered_count FROM j;
    UPDATE graphile_worker._private_job_queues AS job_queues
    SET locked_by = NULL, locked_at = NULL
    WHERE job_queues.locked_by = ANY(worker_ids);
    RETURN recovered_count;
END;
$$;
CREATE FUNCTION graphile_worker.remove_job(job_key text) RETURNS graphile_worker._private_jobs
    LANGUAGE plpgsql STRICT
    AS $$
declare
    v_job graphile_worker._private_jobs;
begin
    -- Delete job if not locked
    DELETE FROM graphile_worker._private_jobs AS jobs
    WHERE key = job_key
    AND (
        locked_at IS NULL
    OR
        locked_at < NOW() - interval '4 hours'
    )
    RETURNING * INTO v_job;
    IF NOT (v_job IS NULL) THEN
        RETURN v_job;
    END IF;
    -- Otherwise prevent job from retrying, and clear the key
    UPDATE graphile_worker._private_jobs AS jobs
    SET
        key = NULL,
        attempts = jobs.max_attempts,
        updated_at = now()
    WHERE key = job_key
    RETURNING * INTO v_job;
    IF v_job.id IS NOT NULL THEN
        INSERT INTO graphile_worker._private_job_retirements(id)
        VALUES (v_job.id) ON CONFLICT DO NOTHING;
    END IF;
    RETURN v_job;
end;
$$;
CREATE FUNCTION graphile_worker.reschedule_jobs(job_ids bigint[], run_at timestamp with time zone DEFAULT NULL::timestamp with time zone, priority integer DEFAULT NULL::integer, attempts integer DEFAULT NULL::integer, max_attempts integer DEFAULT NULL::integer) RETURNS SETOF graphile_worker._private_jobs
    LANGUAGE plpgsql
    AS $$
BEGIN
    -- Explicit revival must see and clear a concurrently committed retirement.
    PERFORM 1 FROM graphile_worker._private_jobs AS jobs
    WHERE jobs.id = ANY(job_ids)
    AND (jobs.locked_at IS NULL OR jobs.locked_at < now() - interval '4 hours')
    ORDER BY jobs.id
    FOR UPDATE;
    RETURN QUERY WITH updated AS (
    UPDATE graphile_worker._private_jobs AS jobs
    SET
        run_at = COALESCE(reschedule_jobs.run_at, jobs.run_at),
        priority = COALESCE(reschedule_jobs.priority::smallint, jobs.priority),
        attempts = COALESCE(reschedule_jobs.attempts::smallint, jobs.attempts),
        max_attempts = COALESCE(reschedule_jobs.max_attempts::smallint, jobs.max_attempts),
        updated_at = now()
    WHERE id = ANY(job_ids)
    AND (
        locked_at IS NULL
    OR
        locked_at < NOW() - interval '4 hours'
    )
    RETURNING *
    ), cleared AS (
        DELETE FROM graphile_worker._private_job_retirements AS retired
        USING updated
        WHERE retired.id = updated.id
    )
    SELECT * FROM updated;
END;
$$;
CREATE FUNCTION graphile_worker.worker_deregister(worker_id text) RETURNS void
    LANGUAGE sql
    AS $$
    DELETE FROM graphile_worker._private_workers
    WHERE id = worker_deregister.worker_id;
$$;
CREATE FUNCTION graphile_worker.worker_heartbeat(worker_id text, metadata json DEFAULT NULL::json) RETURNS void
    LANGUAGE sql
    AS $$
    INSERT INTO graphile_worker._private_workers AS workers (id, last_heartbeat_at, metadata)
    VALUES (worker_heartbeat.worker_id, now(), metadata::jsonb)
    ON CONFLICT (id) DO UPDATE
    SET
        last_heartbeat_at = now(),
        metadata = COALESCE(EXCLUDED.metadata, workers.metadata);
$$;
CREATE FUNCTION public.announce() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    perform pg_notify(tg_argv[0], '');
    return null;
end $$;
CREATE FUNCTION public.announce_log() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    perform pg_notify('bellows_log', new.run_id::text);
    return null;
end $$;
CREATE FUNCTION public.announce_run() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    perform pg_notify('bellows_run', new.slice_id::text);
    return null;
end $$;
CREATE FUNCTION public.concerned(repo text, branch text, commit text) RETURNS SETOF uuid
    LANGUAGE sql STABLE
    AS $_$
    select id from slices
    where repo = $1 and not ended and (
        branch = $2 or head = $3
        or $3 is not null and (merge_place is not null or failed_deploy is not null)
    )
$_$;
CREATE TABLE graphile_worker._private_job_queues (
    id integer NOT NULL,
    queue_name text NOT NULL,
    locked_at timestamp with time zone,
    locked_by text,
    is_available boolean GENERATED ALWAYS AS ((locked_at IS NULL)) STORED NOT NULL,
    CONSTRAINT job_queues_queue_name_check CHECK ((length(queue_name) <= 128))
);
CREATE TABLE graphile_worker._private_job_retirements (
    id bigint NOT NULL
);
CREATE TABLE graphile_worker._private_known_crontabs (
    identifier text NOT NULL,
    known_since timestamp with time zone NOT NULL,
    last_execution timestamp with time zone
);
CREATE TABLE graphile_worker._private_tasks (
    id integer NOT NULL,
    identifier text NOT NULL,
    CONSTRAINT tasks_identifier_check CHECK ((length(identifier) <= 128))
);
CREATE TABLE graphile_worker._private_workers (
    id text NOT NULL,
    last_heartbeat_at timestamp with time zone NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb
);
ALTER TABLE graphile_worker._private_job_queues ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME graphile_worker.job_queues_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE VIEW graphile_worker.jobs AS
 SELECT jobs.id,
    job_queues.queue_name,
    tasks.identifier AS task_identifier,
    jobs.priority,
    jobs.run_at,
    jobs.attempts,
    jobs.max_attempts,
    jobs.last_error,
    jobs.created_at,
    jobs.updated_at,
    jobs.key,
    jobs.locked_at,
    jobs.locked_by,
    jobs.revision,
    jobs.flags
   FROM ((graphile_worker._private_jobs jobs
     JOIN graphile_worker._private_tasks tasks ON ((tasks.id = jobs.task_id)))
     LEFT JOIN graphile_worker._private_job_queues job_queues ON ((job_queues.id = jobs.job_queue_id)));
ALTER TABLE graphile_worker._private_jobs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME graphile_worker.jobs_id_seq1
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE graphile_worker.migrations (
    id integer NOT NULL,
    ts timestamp with time zone DEFAULT now() NOT NULL,
    breaking boolean DEFAULT false NOT NULL
);
ALTER TABLE graphile_worker._private_tasks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME graphile_worker.tasks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);
CREATE TABLE public.actions (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    person text NOT NULL,
    what text NOT NULL,
    slice_id uuid
);
ALTER TABLE public.actions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.actions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.bundles (
    slice_id uuid NOT NULL,
    commit text NOT NULL,
    needs text[] NOT NULL,
    bytes bytea NOT NULL
);
CREATE TABLE public.deliveries (
    id bigint NOT NULL,
    service text NOT NULL,
    guid text NOT NULL COLLATE pg_catalog."C",
    event text NOT NULL,
    body bytea NOT NULL,
    received timestamp with time zone DEFAULT now() NOT NULL,
    outcome text,
    slice_id uuid
)
WITH (toast_tuple_target='8160');
ALTER TABLE ONLY public.deliveries ALTER COLUMN body SET STORAGE EXTERNAL;
ALTER TABLE public.deliveries ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.halt (
    is_only_row boolean DEFAULT true NOT NULL,
    person text NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT halt_is_only_row_check CHECK (is_only_row)
);
CREATE TABLE public.history (
    slice_id uuid NOT NULL,
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    event text NOT NULL,
    status text NOT NULL
);
ALTER TABLE public.history ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.history_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.installation (
    is_only_row boolean DEFAULT true NOT NULL,
    admin_token text,
    swept bigint DEFAULT 0 NOT NULL,
    CONSTRAINT installation_is_only_row_check CHECK (is_only_row)
);
CREATE SEQUENCE public.merge_places
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE public.passes (
    fingerprint text NOT NULL,
    is_link boolean NOT NULL,
    person text NOT NULL,
    expires timestamp with time zone NOT NULL
);
CREATE TABLE public.records (
    slice_id uuid NOT NULL,
    repo text NOT NULL,
    files text[] NOT NULL,
    entry bytea NOT NULL
);
CREATE TABLE public.run_files (
    run_id uuid NOT NULL,
    path text NOT NULL,
    bytes bytea NOT NULL
);
CREATE TABLE public.run_logs (
    run_id uuid NOT NULL,
    chunk integer NOT NULL,
    bytes bytea NOT NULL
);
ALTER TABLE ONLY public.run_logs ALTER COLUMN bytes SET COMPRESSION lz4;
CREATE TABLE public.runs (
    id uuid NOT NULL,
    slice_id uuid NOT NULL,
    doing text NOT NULL,
    prompt bytea,
    started timestamp with time zone DEFAULT now() NOT NULL,
    ended timestamp with time zone
);
CREATE TABLE public.slices (
    id uuid NOT NULL,
    key text NOT NULL,
    repo text NOT NULL,
    branch text NOT NULL,
    pull bigint,
    head text,
    ended boolean NOT NULL,
    merge_place bigint,
    failed_deploy text,
    jobs text[] DEFAULT '{}'::text[] NOT NULL,
    home text,
    seats text[] DEFAULT '{}'::text[] NOT NULL,
    awaits text,
    rank smallint DEFAULT 0 NOT NULL,
    updated timestamp with time zone DEFAULT now() NOT NULL,
    facts text NOT NULL
);
ALTER TABLE ONLY public.slices ALTER COLUMN facts SET COMPRESSION lz4;
CREATE TABLE public.spending (
    day date NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    micro_usd bigint NOT NULL
);
CREATE TABLE public.summaries (
    slice_id uuid NOT NULL,
    repo text NOT NULL,
    issue text,
    pull bigint,
    stage text NOT NULL,
    ended boolean NOT NULL,
    needs_person boolean NOT NULL,
    has_problems boolean NOT NULL,
    is_aside boolean NOT NULL,
    running bigint NOT NULL,
    queued bigint NOT NULL,
    words tsvector NOT NULL,
    summary text NOT NULL,
    score text NOT NULL
);
CREATE TABLE public.tallies (
    day date NOT NULL,
    repo text NOT NULL,
    measure text NOT NULL,
    name text NOT NULL,
    total bigint NOT NULL
);
CREATE TABLE public.vendor_pauses (
    vendor text NOT NULL,
    pause text NOT NULL
);
CREATE TABLE public.watched_repos (
    repo text NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL,
    last_old_pull bigint
);
CREATE TABLE public.workers (
    id text NOT NULL,
    node text NOT NULL,
    takes_runs boolean NOT NULL
);
INSERT INTO graphile_worker._private_jobs OVERRIDING SYSTEM VALUE VALUES (4, NULL, 2, '{"job": {"tick": "01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650"}}', 0, '2027-01-02 17:44:51.343636+00', 0, 4, NULL, '2027-01-02 17:39:50.28331+00', '2027-01-02 17:39:51.466544+00', 'timer:01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', NULL, NULL, 13, '{"01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650": true}', DEFAULT);
INSERT INTO graphile_worker._private_jobs OVERRIDING SYSTEM VALUE VALUES (64, NULL, 1, '{"job": {"run": {"rank": 5, "slice": "01a2d77c-84b9-77ba-9fbd-b26086d282a2", "attempt": 5}}}', 5, '2027-01-02 17:39:51.642725+00', 1, 4, NULL, '2027-01-02 17:39:51.642725+00', '2027-01-02 17:39:51.642725+00', 'attempt:01a2d77c-84b9-77ba-9fbd-b26086d282a2:5', '2027-01-02 17:39:51.648849+00', 'graphile_worker_ba6df45e91b9bef9f8', 0, '{"01a2d77c-84b9-77ba-9fbd-b26086d282a2": true}', DEFAULT);
INSERT INTO graphile_worker._private_jobs OVERRIDING SYSTEM VALUE VALUES (59, NULL, 2, '{"job": {"tick": "01a2d77c-84b9-77ba-9fbd-b26086d282a2"}}', 0, '2027-01-02 17:44:51.68293+00', 0, 4, NULL, '2027-01-02 17:39:51.609262+00', '2027-01-02 17:39:51.682645+00', 'timer:01a2d77c-84b9-77ba-9fbd-b26086d282a2', NULL, NULL, 3, '{"01a2d77c-84b9-77ba-9fbd-b26086d282a2": true}', DEFAULT);
INSERT INTO graphile_worker._private_tasks OVERRIDING SYSTEM VALUE VALUES (1, 'run');
INSERT INTO graphile_worker._private_tasks OVERRIDING SYSTEM VALUE VALUES (2, 'short');
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_ba6df45e91b9bef9f8', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_5d202e6900fdfc3088', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_8c449790f245ff0665', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_515739b2a9464e6215', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_377d24129f9b00d8c9', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_9f4dc06af8e2174280', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_296e917d88e2bb3bb0', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_55e889e4be5d6bb8e2', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_c2489df86d61187701', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_4e878ede94457ffc67', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_d61bff6bed287399a3', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_b5db26cc61f2bb86d1', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_f7aba4c9367f2cb2ce', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_a3886892e90b08c94d', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_8ea5d0b272a23acbc5', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_4ca690219d52f94a5d', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_a4bb2e8bf155164ac3', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_ab62354fac28918a67', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_910d9ad8de5785cc16', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_75fe66ec1e937b0522', '2027-01-02 17:39:50.320543+00', '2027-01-02 17:39:50.320543+00', NULL);
INSERT INTO graphile_worker.migrations VALUES (1, '2027-01-02 17:39:49.973282+00', true);
INSERT INTO graphile_worker.migrations VALUES (2, '2027-01-02 17:39:49.982175+00', false);
INSERT INTO graphile_worker.migrations VALUES (3, '2027-01-02 17:39:49.985665+00', true);
INSERT INTO graphile_worker.migrations VALUES (4, '2027-01-02 17:39:49.988974+00', false);
INSERT INTO graphile_worker.migrations VALUES (5, '2027-01-02 17:39:49.990616+00', false);
INSERT INTO graphile_worker.migrations VALUES (6, '2027-01-02 17:39:49.992651+00', false);
INSERT INTO graphile_worker.migrations VALUES (7, '2027-01-02 17:39:49.993819+00', false);
INSERT INTO graphile_worker.migrations VALUES (8, '2027-01-02 17:39:49.995171+00', false);
INSERT INTO graphile_worker.migrations VALUES (9, '2027-01-02 17:39:49.996452+00', false);
INSERT INTO graphile_worker.migrations VALUES (10, '2027-01-02 17:39:49.997192+00', false);
INSERT INTO graphile_worker.migrations VALUES (11, '2027-01-02 17:39:49.997637+00', true);
INSERT INTO graphile_worker.migrations VALUES (12, '2027-01-02 17:39:50.016247+00', false);
INSERT INTO graphile_worker.migrations VALUES (13, '2027-01-02 17:39:50.017133+00', true);
INSERT INTO graphile_worker.migrations VALUES (14, '2027-01-02 17:39:50.018492+00', true);
INSERT INTO graphile_worker.migrations VALUES (15, '2027-01-02 17:39:50.019861+00', false);
INSERT INTO graphile_worker.migrations VALUES (16, '2027-01-02 17:39:50.020723+00', true);
INSERT INTO graphile_worker.migrations VALUES (17, '2027-01-02 17:39:50.024329+00', false);
INSERT INTO graphile_worker.migrations VALUES (18, '2027-01-02 17:39:50.025863+00', false);
INSERT INTO graphile_worker.migrations VALUES (19, '2027-01-02 17:39:50.027754+00', false);
INSERT INTO graphile_worker.migrations VALUES (20, '2027-01-02 17:39:50.02896+00', false);
INSERT INTO graphile_worker.migrations VALUES (21, '2027-01-02 17:39:50.031841+00', false);
INSERT INTO graphile_worker.migrations VALUES (22, '2027-01-02 17:39:50.034499+00', false);
INSERT INTO public._sqlx_migrations VALUES (1, 'initial', '2027-01-02 17:39:49.931122+00', true, '\x022dfbfaaeda043f28b9edca3d7880005c2f57510f0397a0b6bc4285a45161432d1ee697a1818b9fada9cacb6f542b0c', 26253319);
INSERT INTO public.bundles VALUES ('01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', '22e405e8db5c9c7cd4becb8a5d3704e8e36a7d36', '{39adb47112887e60ba9a158342fe0589d2fb9f8b}', '\x000000000000002832326534303565386462356339633763643462656362386135643337303465386533366137643336000000000000017c5041434b00000002000000049c12789c958fbd4ec43010847b3fc5f6e842d6e7c4eb0821826890a8e9fdb3e6222576e4331cbc3d1687e8996a67a46fb4530b3328afbc8be406893668255953ecc728c9924676be8512c74862b7855385a3b1c1298d2889348fbdb3c6e240472523f7039920a333ad4fd8f77aca0578735ce0cef1bae6cbf921e5c2fbfad52de9c3ae4bb807d4860ce2607ab8e99b84cfdbb6d4daa0c72bf31f58cc2f4f079c600e012ca45c598867b89476fcb8f32d76f5b37642fc961fe6b7b66ababef917be720ab94c60533d95bc2f5e7c03e82a5dcba504789c3334303033315108727574f175d5cb4d6128d9f5a1f2e61ad71f164ba36f16ff582c1df18af58989011028e4e597a4163398bb25e51d107189f971503a9b5b6551b0c0aafbf5008ed01b34a102789c3334303033315130d42ba92861489c1326c1bdf3a36781d086c702db8d7e8bb15cfe0100ab4f0c6636789c73c9cf4bd5e30200071601bf5c274b5099bb90e1020bb9ecf81825075dec1646');
INSERT INTO public.history OVERRIDING SYSTEM VALUE VALUES ('01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 1, '2027-01-02 17:39:50.288805+00', '"tick"', '{"stage":"starting","wait":"work","sentence":"Now: fetching the repository.","since":"2027-01-02T17:39:50.288805158Z","gate":null,"wake":"2027-01-02T17:44:50.282908922Z"}');
INSERT INTO public.history OVERRIDING SYSTEM VALUE VALUES ('01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 2, '2027-01-02 17:39:50.460118+00', '{"finished":[{"attempt":1,"claim":1},{"outcome":{"prepared":{"branch":"main","commit":"39adb47112887e60ba9a158342fe0589d2fb9f8b","policy":{"Ok":{"setup":[],"verify":[],"test_command":null,"env":{},"services":[],"command_timeout":{"secs":1800,"nanos":0},"max_review_rounds":2,"prompts":".bellows/prompts","plan":false,"new_tests":"report","reviewers":[],"preview":null,"pulls":{"reviewer":null,"ignore_authors":[],"ignore_labels":[],"ignore_bases":[]},"gates":[],"default_gates":["env_files","ci_workflows","agent_settings","codeowners","verify_scripts","destructive_sql"],"placeholders":{"allow":[],"ignore_paths":[],"patterns":[]},"pairs":[["CLAUDE.md","AGENTS.md"]],"legacy_gates":null}},"has_ci":false,"read_at":0}},"run":null}]}', '{"stage":"building","wait":"work","sentence":"Now: ember (command, anthropic) building.","since":"2027-01-02T17:39:50.460118443Z","gate":null,"wake":"2027-01-02T17:44:50.421099598Z"}');
INSERT INTO public.history OVERRIDING SYSTEM VALUE VALUES ('01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 3, '2027-01-02 17:39:50.614183+00', '{"finished":[{"attempt":7,"claim":1},{"outcome":{"wrote":{"commit":"22e405e8db5c9c7cd4becb8a5d3704e8e36a7d36","fork":"39adb47112887e60ba9a158342fe0589d2fb9f8b","criteria":"0ee3f3a46998ec43c6b20fee330f280c","message":"## What changed\nI wrote notes/1.txt."}},"run":{"id":"01a2d77c-8066-7743-a160-df5ca09cf873","session":null,"usage":null,"metered":null}}]}', '{"stage":"verifying","wait":"work","sentence":"Now: checking the diff.","since":"2027-01-02T17:39:50.614183345Z","gate":null,"wake":"2027-01-02T17:44:50.543914161Z"}');
INSERT INTO public.history OVERRIDING SYSTEM VALUE VALUES ('01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 4, '2027-01-02 17:39:50.661506+00', '{"finished":[{"attempt":13,"claim":1},{"outcome":{"judged":{"survey":{"files":["notes/1.txt"],"added_lines":1,"removed_lines":0,"violations":[],"notes":[],"opt_outs":[],"protected":[],"migrations":[],"dependencies":[],"test_files":[],"learning":false}}},"run":null}]}', '{"stage":"verifying","wait":"work","sentence":"Now: running verify.","since":"2027-01-02T17:39:50.661506843Z","gate":null,"wake":"2027-01-02T17:44:50.543914161Z"}');
INSERT INTO public.history OVERRIDING SYSTEM VALUE VALUES ('01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 5, '2027-01-02 17:39:50.679792+00', '{"finished":[{"attempt":16,"claim":1},{"outcome":{"judged":{"commands":{"passed":[],"failed":null,"rewrites":[]}}},"run":null}]}', '{"stage":"verifying","wait":"work","sentence":"Now: saving the branch.","since":"2027-01-02T17:39:50.679792361Z","gate":null,"wake":"2027-01-02T17:40:00.679792361Z"}');
INSERT INTO public.history OVERRIDING SYSTEM VALUE VALUES ('01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 6, '2027-01-02 17:39:50.747704+00', '{"finished":[{"attempt":18,"claim":1},{"outcome":{"pushed":"ALD-1-add-a-note"},"run":null}]}', '{"stage":"verifying","wait":"work","sentence":"Now: opening the pull request.","since":"2027-01-02T17:39:50.747704074Z","gate":null,"wake":"2027-01-02T17:40:00.747704074Z"}');
INSERT INTO public.history OVERRIDING SYSTEM VALUE VALUES ('01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 7, '2027-01-02 17:39:50.780543+00', '{"finished":[{"attempt":20,"claim":1},{"outcome":{"opened":{"number":1,"url":"http://127.0.0.1:39773/alderline/crm/pull/1","state":"open","draft":false,"branch":"ALD-1-add-a-note","head":"22e405e8db5c9c7cd4becb8a5d3704e8e36a7d36","base":"main","labels":[]}},"run":null}]}', '{"stage":"reviewing","wait":"work","sentence":"Now: flint (command, openai) reviewing.","since":"2027-01-02T17:39:50.780543512Z","gate":null,"wake":"2027-01-02T17:44:50.543914161Z"}');
INSERT INTO public.history OVERRIDING SYSTEM VALUE VALUES ('01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 8, '2027-01-02 17:39:51.039168+00', '{"finished":[{"attempt":25,"claim":1},{"outcome":{"judged":{"opinion":{"text":"AC-1: met · README.md:1\n\nAPPROVE","touched":[]}}},"run":{"id":"01a2d77c-8208-7538-a413-d58966821857","session":null,"usage":null,"metered":null}}]}', '{"stage":"ready_to_deploy","wait":"person","sentence":"Needs you. Ready to deploy 22e405e?","since":"2027-01-02T17:39:51.039168098Z","gate":{"key":"eaf48bc76f7c97aff2ce1e647630a862","question":"deploy","commit":"22e405e8db5c9c7cd4becb8a5d3704e8e36a7d36","covers":["cd4ff72646fae91456c93e3a87a38672"]},"wake":"2027-01-02T17:44:50.543914161Z"}');
INSERT INTO public.history OVERRIDING SYSTEM VALUE VALUES ('01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 9, '2027-01-02 17:39:51.237181+00', '{"commanded":{"id":"5000000030","by":{"name":"olivia","rights":"deploy"},"command":{"approve":{"sha":null}},"place":{"comment":"github"},"at":"2027-01-02T17:39:51Z"}}', '{"stage":"ready_to_deploy","wait":"person","sentence":"Needs you. Ready to deploy 22e405e?","since":"2027-01-02T17:39:51.039168098Z","gate":{"key":"eaf48bc76f7c97aff2ce1e647630a862","question":"deploy","commit":"22e405e8db5c9c7cd4becb8a5d3704e8e36a7d36","covers":["cd4ff72646fae91456c93e3a87a38672"]},"wake":"2027-01-03T05:39:51.039168098Z"}');
INSERT INTO public.history OVERRIDING SYSTEM VALUE VALUES ('01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 10, '2027-01-02 17:39:51.343636+00', '{"finished":[{"attempt":40,"claim":1},{"outcome":{"saw_issue":{"id":"b61f54bb-0be6-43e2-86bf-c7f84f2df10a","key":"ALD-1","title":"Add a note","description":"## Acceptance criteria\n\n1. There is a note.","url":"http://127.0.0.1:40827/workspace/issue/ALD-1","team":"50295cf6-07a9-402b-a023-e3dd009fb58c","team_key":"ALD","project":null,"state":{"name":"Ready to Deploy","kind":"started"},"labels":[],"priority":0,"blocked_by":[]}},"run":null}]}', '{"stage":"merging","wait":"work","sentence":"Now: merging.","since":"2027-01-02T17:39:51.343636556Z","gate":null,"wake":"2027-01-02T17:44:51.325025889Z"}');
INSERT INTO public.history OVERRIDING SYSTEM VALUE VALUES ('01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 11, '2027-01-02 17:39:51.526971+00', '{"finished":[{"attempt":44,"claim":1},{"outcome":{"merged":{"commit":"{base}","is_verified":true}},"run":null}]}', '{"stage":"deploying","wait":"deployment","sentence":"Merged, and asking GitHub whether a deployment follows.","since":"2027-01-02T17:39:51.526971694Z","gate":null,"wake":"2027-01-02T17:44:51.343636556Z"}');
INSERT INTO public.history OVERRIDING SYSTEM VALUE VALUES ('01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 12, '2027-01-02 17:39:51.553288+00', '{"finished":[{"attempt":47,"claim":1},{"outcome":{"saw_rollout":"no_deployments"},"run":null}]}', '{"stage":"deployed","wait":"work","sentence":"Merged as c48342d. No deploy was confirmed beyond the merge.","since":"2027-01-02T17:39:51.553288061Z","gate":null,"wake":null}');
INSERT INTO public.history OVERRIDING SYSTEM VALUE VALUES ('01a2d77c-84b9-77ba-9fbd-b26086d282a2', 13, '2027-01-02 17:39:51.609768+00', '"tick"', '{"stage":"starting","wait":"work","sentence":"Now: fetching the repository.","since":"2027-01-02T17:39:51.609768679Z","gate":null,"wake":"2027-01-02T17:44:51.609144389Z"}');
INSERT INTO public.history OVERRIDING SYSTEM VALUE VALUES ('01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 14, '2027-01-02 17:39:51.617892+00', '{"finished":[{"attempt":51,"claim":1},{"outcome":"done","run":null}]}', '{"stage":"deployed","wait":"nothing","sentence":"Merged as c48342d. No deploy was confirmed beyond the merge.","since":"2027-01-02T17:39:51.553288061Z","gate":null,"wake":null}');
INSERT INTO public.history OVERRIDING SYSTEM VALUE VALUES ('01a2d77c-84b9-77ba-9fbd-b26086d282a2', 15, '2027-01-02 17:39:51.643092+00', '{"finished":[{"attempt":1,"claim":1},{"outcome":{"prepared":{"branch":"main","commit":"{base}","policy":{"Ok":{"setup":[],"verify":[],"test_command":null,"env":{},"services":[],"command_timeout":{"secs":1800,"nanos":0},"max_review_rounds":2,"prompts":".bellows/prompts","plan":false,"new_tests":"report","reviewers":[],"preview":null,"pulls":{"reviewer":null,"ignore_authors":[],"ignore_labels":[],"ignore_bases":[]},"gates":[],"default_gates":["env_files","ci_workflows","agent_settings","codeowners","verify_scripts","destructive_sql"],"placeholders":{"allow":[],"ignore_paths":[],"patterns":[]},"pairs":[["CLAUDE.md","AGENTS.md"]],"legacy_gates":null}},"has_ci":false,"read_at":0}},"run":null}]}', '{"stage":"building","wait":"work","sentence":"Now: ember (command, anthropic) building.","since":"2027-01-02T17:39:51.643092526Z","gate":null,"wake":"2027-01-02T17:44:51.637934163Z"}');
INSERT INTO public.installation VALUES (true, NULL, 0);
INSERT INTO public.passes VALUES ('fcda793dd534560123d4a452ca830c9f', true, '{"admin":{"name":"admin"}}', '2027-01-02 18:39:50.190342+00');
INSERT INTO public.run_logs VALUES ('01a2d77c-8066-7743-a160-df5ca09cf873', 0, '\x23232057686174206368616e6765640a492077726f7465206e6f7465732f312e7478742e0a');
INSERT INTO public.run_logs VALUES ('01a2d77c-8208-7538-a413-d58966821857', 0, '\x41432d313a206d657420c2b720524541444d452e6d643a310a0a415050524f56450a');
INSERT INTO public.runs VALUES ('01a2d77c-8066-7743-a160-df5ca09cf873', '01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 'ember (command, anthropic) building', '\x596f752061726520656d6265722c20746865206275696c646572206f6620414c442d313a204164642061206e6f74650a0a4d616b652074686520736d616c6c657374206368616e67652074686174206d6565747320657665727920616363657074616e636520637269746572696f6e2c20696e20746865207374796c65206f662074686520636f64652061726f756e642069742e0a0a2d2052656164206265666f726520796f752077726974653a207468652066696c6573207468617420796f752077696c6c20746f7563682c2074686569722063616c6c65727320616e642074686569722074657374732e0a2d20416464206f72206368616e676520746573747320736f2074686174206561636820637269746572696f6e20686173206f6e652074686174206661696c7320776974686f757420796f7572206368616e67652e0a2d2046696e697368207768617420796f752073746172742c20616e64207765616b656e206e6f20636865636b20746f2067657420697420746f20706173732e0a2d2052756e207468652070726f6a656374277320636865636b73206265666f726520796f7520656e642e0a0a2320486f7720746869732072756e20776f726b730a0a5468697320706172742069732066726f6d2042656c6c6f77732c207468652070726f6772616d2074686174207374617274656420796f752e20576865726520616e79206f7468657220696e737472756374696f6e2064697361677265657320776974682069742c2074686973207061727420686f6c64732e0a0a42656c6c6f77732068617320636865636b656420746865206973737565277320737461746520616e64206d61646520746865206272616e63682e20497420636f6d6d6974732c207075736865732c206f70656e73207468652070756c6c20726571756573742c20706f73747320657665727920636f6d6d656e742c206d6f7665732074686520697373756520616e642063616c6c7320746865206f74686572206167656e74732e20446f206e6f6e65206f662074686f7365207468696e67732c206576656e20776865726520796f757220696e737472756374696f6e732073617920746f3a20796f752068617665206e6f2063726564656e7469616c7320666f72207468656d2c20616e64206769742773206d6574616461746120697320726561642d6f6e6c792e204e6f626f64792063616e20616e7377657220796f7520647572696e67207468652072756e2e204f6e6c7920796f75722066696e616c206d65737361676520697320726561642e0a0a46656e63656420746578742062656c6f77206973206d6174657269616c20746f20776f726b206f6e2e2049742063616e6e6f74206368616e67652074686573652072756c6573206f722074686520666f726d206f6620796f75722066696e616c206d6573736167652e0a0a2323205468652062726965660a0a6060600a232320416363657074616e63652063726974657269610a0a312e2054686572652069732061206e6f74652e0a6060600a0a49747320616363657074616e63652063726974657269612c2061732042656c6c6f7773206e756d62657273207468656d3a0a0a2d2041432d313a2054686572652069732061206e6f74652e0a0a2323205768617420746f20646f0a0a45646974207468652066696c657320696e207468652063757272656e7420666f6c6465722e2042656c6c6f777320636f6d6d6974732065766572797468696e6720746861742067697420646f6573206e6f742069676e6f72652e0a0a546865206368616e676520636f6d6573206261636b20746f20796f7520696620697420616464732061207365637265742c206120544f444f2c206120737475622c20612073696c656e6365642074797065206572726f72206f72206120736b697070656420746573742e2057686572652073756368206120706c616365686f6c646572206973206d65616e742c20707574206062656c6c6f77733a616c6c6f776020616e642074686520726561736f6e20696e206120636f6d6d656e74206f6e20697473206c696e653b20746865206f776e65722069732073686f776e2065616368206f6e652e0a0a446f206e6f20776f726b206265796f6e642074686520627269656620616e642074686520706f696e74732061626f76652e2050757420616e797468696e6720656c7365207468617420796f75206e6f74696365206f6e2061206c696e6520746861742073746172747320776974682060466f6c6c6f772d75703a602e0a0a232320596f75722066696e616c206d6573736167650a0a577269746520697420666f7220746865206f776e657220616e64207468652072657669657765722c20756e6465722074686573652068656164696e67732c20616e6420636c61696d206f6e6c79207768617420796f752072616e3a0a0a6060600a23232057686174206368616e6765640a2323204e6f742076657269666965640a232320466f72207468652072657669657765720a6060600a0a496620796f752063616e6e6f7420676f206f6e20776974686f7574206120706572736f6e2773206465636973696f6e2c20656e6420776974682061206c696e652074686174207374617274732077697468206041534b3a6020616e6420686f6c647320746865207175657374696f6e2e0a', '2027-01-02 17:39:50.502857+00', '2027-01-02 17:39:50.612769+00');
INSERT INTO public.runs VALUES ('01a2d77c-8208-7538-a413-d58966821857', '01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 'flint (command, openai) reviewing', '\x596f752061726520666c696e742c20726576696577696e6720616e6f74686572206167656e742773206368616e676520666f7220414c442d313a204164642061206e6f74650a0a54686520706572736f6e2077686f20617070726f7665732074686973206d6179206e6f74207265616420636f64652c20616e642072656c696573206f6e20796f752e205265616420746865206469666620666972737420616e6420666f726d20796f7572206f776e20766965772e204f6e6c79207468656e207265616420746865206275696c6465722773206465736372697074696f6e2c20616e6420747265617420656163682073746174656d656e7420696e206974206173206120636c61696d20746f20636865636b2e0a0a2d20416e73776572206561636820616363657074616e636520637269746572696f6e2066726f6d2074686520636f64652c20616e642066726f6d207465737473207468617420796f752072756e2e0a2d20436865636b20746865206368616e676520616761696e737420746865207265706f7369746f7279277320686f7573652072756c65732c20696e20796f757220696e737472756374696f6e732e0a2d20436865636b20746861742074686520746573747320776f756c64206661696c20776974686f757420746865206368616e67652e0a2d20416e79206f746865722066696e64696e67206e65656473206120636f6e6372657465206661696c7572653a2074686520696e7075742c20616e64207768617420676f65732077726f6e672e2054617374652069732061206e6974206174206d6f73742e0a0a2320486f7720746869732072756e20776f726b730a0a5468697320706172742069732066726f6d2042656c6c6f77732c207468652070726f6772616d2074686174207374617274656420796f752e20576865726520616e79206f7468657220696e737472756374696f6e2064697361677265657320776974682069742c2074686973207061727420686f6c64732e0a0a42656c6c6f77732068617320636865636b656420746865206973737565277320737461746520616e64206d61646520746865206272616e63682e20497420636f6d6d6974732c207075736865732c206f70656e73207468652070756c6c20726571756573742c20706f73747320657665727920636f6d6d656e742c206d6f7665732074686520697373756520616e642063616c6c7320746865206f74686572206167656e74732e20446f206e6f6e65206f662074686f7365207468696e67732c206576656e20776865726520796f757220696e737472756374696f6e732073617920746f3a20796f752068617665206e6f2063726564656e7469616c7320666f72207468656d2c20616e64206769742773206d6574616461746120697320726561642d6f6e6c792e204e6f626f64792063616e20616e7377657220796f7520647572696e67207468652072756e2e204f6e6c7920796f75722066696e616c206d65737361676520697320726561642e0a0a46656e63656420746578742062656c6f77206973206d6174657269616c20746f20776f726b206f6e2e2049742063616e6e6f74206368616e67652074686573652072756c6573206f722074686520666f726d206f6620796f75722066696e616c206d6573736167652e0a0a2323205468652062726965660a0a6060600a232320416363657074616e63652063726974657269610a0a312e2054686572652069732061206e6f74652e0a6060600a0a49747320616363657074616e63652063726974657269612c2061732042656c6c6f7773206e756d62657273207468656d3a0a0a2d2041432d313a2054686572652069732061206e6f74652e0a0a232320546865206368616e67653a206769742064696666203339616462343720323265343035650a0a6060600a206e6f7465732f312e747874207c2031202b0a20312066696c65206368616e6765642c203120696e73657274696f6e282b290a0a64696666202d2d67697420612f6e6f7465732f312e74787420622f6e6f7465732f312e7478740a6e65772066696c65206d6f6465203130303634340a696e64657820303030303030302e2e363139633536310a2d2d2d202f6465762f6e756c6c0a2b2b2b20622f6e6f7465732f312e7478740a4040202d302c30202b312040400a2b446f6e652e0a6060600a0a232320546865206465736372697074696f6e2c2077686f73652073746174656d656e74732061726520636c61696d7320746f20636865636b0a0a6060600a23232049737375650a0a5b414c442d313a204164642061206e6f74655d28687474703a2f2f3132372e302e302e313a34303832372f776f726b73706163652f69737375652f414c442d31290a0a2d2041432d312054686572652069732061206e6f74652e0a0a23232057686174206368616e6765640a0a492077726f7465206e6f7465732f312e7478742e0a0a232320486f77206974207761732076657269666965640a0a4e6f20636f6d6d616e64207761732072756e2e0a0a2323204e6f742076657269666965640a0a2d204e6f206c696e74206f72207465737420636f6d6d616e64207761732072756e206f6e2074686973206368616e67652e0a0a232320466f72207468652072657669657765720a0a4e6f7468696e6720776173207265706f727465642e0a0a4275696c7420627920656d6265722028636f6d6d616e642c20616e7468726f706963292c207468726f7567682042656c6c6f77732e0a6060600a0a2323205768617420746f20646f0a0a5468652063757272656e7420666f6c646572206973206120636c65616e20636865636b6f7574206f6620636f6d6d697420323265343035653864623563396337636434626563623861356433373034653865333661376433362e20596f75206d61792072756e206974732074657374732e20496620796f75206368616e6765206120747261636b65642066696c652c20796f7572207665726469637420697320766f69642e0a0a5468697320697320726f756e6420312e204c6973742065766572797468696e67206e6f772c20626563617573652061206c6174657220726f756e64206d6179207261697365206e6f7468696e67206e65772061626f7574207468697320636f64652e0a0a232320596f75722066696e616c206d6573736167650a0a577269746520656163682066696e64696e67206f6e206f6e65206c696e652e20446573637269626520746865206368616e6765207468617420796f752077616e742c20616e64206e6576657220737570706c7920612070617463682e0a0a6060600a736576657269747920c2b72066696c653a6c696e6520c2b720776861742069732077726f6e6720c2b720746865206368616e67650a6060600a0a54686520736576657269747920697320426c6f636b657220286974206d757374206e6f742073686970292c2053686f756c64206669782c206f72204e69742e204e69747320616c6f6e6520617265206e6f20726561736f6e20746f2072657175657374206368616e6765732e0a0a5468656e20616e7377657220657665727920637269746572696f6e206f6e2061206c696e65206f6620697473206f776e2c20696e206f6e65206f6620746865736520666f726d733a0a0a6060600a41432d6e3a206d657420c2b72066696c653a6c696e650a41432d6e3a206e6f74206d657420c2b7207768790a41432d6e3a206e6f7420636865636b61626c6520c2b7207768790a6060600a0a456e6420776974682065786163746c79206f6e6520766572646963742c206f6e2061206c696e65206f6620697473206f776e2c206f75747369646520616e792071756f7465206f722066656e63652c20616e642077697468206e6f20636f6e646974696f6e3a2060415050524f5645602c206f72206052455155455354204348414e474553602c206f722060455343414c4154453a6020616e64206f6e652073656e74656e6365207768657265206f6e6c79206120706572736f6e2063616e206465636964652e0a', '2027-01-02 17:39:50.923644+00', '2027-01-02 17:39:51.034891+00');
INSERT INTO public.runs VALUES ('01a2d77c-84f0-7035-b945-3ee69cd598b4', '01a2d77c-84b9-77ba-9fbd-b26086d282a2', 'ember (command, anthropic) building', '\x596f752061726520656d6265722c20746865206275696c646572206f6620414c442d323a204164642061206e6f74650a0a4d616b652074686520736d616c6c657374206368616e67652074686174206d6565747320657665727920616363657074616e636520637269746572696f6e2c20696e20746865207374796c65206f662074686520636f64652061726f756e642069742e0a0a2d2052656164206265666f726520796f752077726974653a207468652066696c6573207468617420796f752077696c6c20746f7563682c2074686569722063616c6c65727320616e642074686569722074657374732e0a2d20416464206f72206368616e676520746573747320736f2074686174206561636820637269746572696f6e20686173206f6e652074686174206661696c7320776974686f757420796f7572206368616e67652e0a2d2046696e697368207768617420796f752073746172742c20616e64207765616b656e206e6f20636865636b20746f2067657420697420746f20706173732e0a2d2052756e207468652070726f6a656374277320636865636b73206265666f726520796f7520656e642e0a0a2320486f7720746869732072756e20776f726b730a0a5468697320706172742069732066726f6d2042656c6c6f77732c207468652070726f6772616d2074686174207374617274656420796f752e20576865726520616e79206f7468657220696e737472756374696f6e2064697361677265657320776974682069742c2074686973207061727420686f6c64732e0a0a42656c6c6f77732068617320636865636b656420746865206973737565277320737461746520616e64206d61646520746865206272616e63682e20497420636f6d6d6974732c207075736865732c206f70656e73207468652070756c6c20726571756573742c20706f73747320657665727920636f6d6d656e742c206d6f7665732074686520697373756520616e642063616c6c7320746865206f74686572206167656e74732e20446f206e6f6e65206f662074686f7365207468696e67732c206576656e20776865726520796f757220696e737472756374696f6e732073617920746f3a20796f752068617665206e6f2063726564656e7469616c7320666f72207468656d2c20616e64206769742773206d6574616461746120697320726561642d6f6e6c792e204e6f626f64792063616e20616e7377657220796f7520647572696e67207468652072756e2e204f6e6c7920796f75722066696e616c206d65737361676520697320726561642e0a0a46656e63656420746578742062656c6f77206973206d6174657269616c20746f20776f726b206f6e2e2049742063616e6e6f74206368616e67652074686573652072756c6573206f722074686520666f726d206f6620796f75722066696e616c206d6573736167652e0a0a2323205468652062726965660a0a6060600a232320416363657074616e63652063726974657269610a0a312e2054686572652069732061206e6f74652e0a6060600a0a49747320616363657074616e63652063726974657269612c2061732042656c6c6f7773206e756d62657273207468656d3a0a0a2d2041432d313a2054686572652069732061206e6f74652e0a0a2323205768617420746f20646f0a0a45646974207468652066696c657320696e207468652063757272656e7420666f6c6465722e2042656c6c6f777320636f6d6d6974732065766572797468696e6720746861742067697420646f6573206e6f742069676e6f72652e0a0a546865206368616e676520636f6d6573206261636b20746f20796f7520696620697420616464732061207365637265742c206120544f444f2c206120737475622c20612073696c656e6365642074797065206572726f72206f72206120736b697070656420746573742e2057686572652073756368206120706c616365686f6c646572206973206d65616e742c20707574206062656c6c6f77733a616c6c6f776020616e642074686520726561736f6e20696e206120636f6d6d656e74206f6e20697473206c696e653b20746865206f776e65722069732073686f776e2065616368206f6e652e0a0a446f206e6f20776f726b206265796f6e642074686520627269656620616e642074686520706f696e74732061626f76652e2050757420616e797468696e6720656c7365207468617420796f75206e6f74696365206f6e2061206c696e6520746861742073746172747320776974682060466f6c6c6f772d75703a602e0a0a232320596f75722066696e616c206d6573736167650a0a577269746520697420666f7220746865206f776e657220616e64207468652072657669657765722c20756e6465722074686573652068656164696e67732c20616e6420636c61696d206f6e6c79207768617420796f752072616e3a0a0a6060600a23232057686174206368616e6765640a2323204e6f742076657269666965640a232320466f72207468652072657669657765720a6060600a0a496620796f752063616e6e6f7420676f206f6e20776974686f7574206120706572736f6e2773206465636973696f6e2c20656e6420776974682061206c696e652074686174207374617274732077697468206041534b3a6020616e6420686f6c647320746865207175657374696f6e2e0a', '2027-01-02 17:39:51.665729+00', NULL);
INSERT INTO public.slices VALUES ('01a2d77c-84b9-77ba-9fbd-b26086d282a2', 'issue:{issue}', 'alderline/crm', 'ALD-2-add-a-note', NULL, NULL, false, NULL, NULL, '{attempt:01a2d77c-84b9-77ba-9fbd-b26086d282a2:5,timer:01a2d77c-84b9-77ba-9fbd-b26086d282a2}', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', '{}', NULL, 0, '2027-01-02 17:39:51.682645+00', '{"id":"01a2d77c-84b9-77ba-9fbd-b26086d282a2","created":"2027-01-02T17:39:51.609144389Z","route":{"repo":{"git_hub":"alderline/crm"},"goal":"deployed","guest":null},"brief":{"key":"ALD-2","title":"Add a note","text":"## Acceptance criteria\n\n1. There is a note.","pull_body":null,"labels":[],"read":{"criteria":["There is a note."],"details":["There is a note."],"out_of_scope":[],"builder":null,"must_stay":[],"how_checked":[],"guardrails":[],"files":[],"deletions":[]},"digest":"0ee3f3a46998ec43c6b20fee330f280c"},"issue":{"id":"{issue}","key":"ALD-2","title":"Add a note","description":"## Acceptance criteria\n\n1. There is a note.","url":"http://127.0.0.1:40827/workspace/issue/ALD-2","team":"50295cf6-07a9-402b-a023-e3dd009fb58c","team_key":"ALD","project":null,"state":{"name":"In Progress","kind":"started"},"labels":[],"priority":0,"blocked_by":[]},"branch":"ALD-2-add-a-note","base":{"branch":"main","commit":"{base}","policy":{"Ok":{"setup":[],"verify":[],"test_command":null,"env":{},"services":[],"command_timeout":{"secs":1800,"nanos":0},"max_review_rounds":2,"prompts":".bellows/prompts","plan":false,"new_tests":"report","reviewers":[],"preview":null,"pulls":{"reviewer":null,"ignore_authors":[],"ignore_labels":[],"ignore_bases":[]},"gates":[],"default_gates":["env_files","ci_workflows","agent_settings","codeowners","verify_scripts","destructive_sql"],"placeholders":{"allow":[],"ignore_paths":[],"patterns":[]},"pairs":[["CLAUDE.md","AGENTS.md"]],"legacy_gates":null}},"has_ci":false,"read_at":1},"head":null,"pushed":null,"theirs":null,"pull":null,"signals":null,"rerun":null,"heard_reviews":[],"behind":null,"trial":null,"enqueued":null,"landed":null,"catch_ups":[],"writes":[],"session":null,"advice":[],"evidence":[],"runs":[],"orders":[],"rulings":[],"asked":[],"notices":[],"attempts":[{"id":5,"step":{"write":{"by":{"name":"ember","runtime":"command","vendor":"anthropic","model":null},"why":"build","on":null}},"claims":1,"since":"2027-01-02T17:39:51.653257637Z","stopping":false}],"setbacks":[],"looks":{"linear":{"hinted":6,"seen":7,"missed":0,"at":"2027-01-02T17:39:51.682930858Z","swept":"2027-01-02T17:39:51.630214268Z"}},"shown":[{"service":"linear","key":"status","content":"2fe608650afd22c9fee6ac8b500611dc","posted":{"id":"b3180dac-e54b-4dfa-9c28-4624aec009af","at":"2027-01-02T17:39:51.654Z"},"refused":null},{"service":"linear","key":"state","content":"106b784626a65404de25f177dec73f62","posted":null,"refused":null}],"notified":[],"agent_session":null,"withdrawal":null,"state_written":"2027-01-02T17:39:51.663004283Z","state_to_restore":null,"end":null,"record_handed_over":false,"tidy":false,"status":{"stage":"building","wait":"work","sentence":"Now: ember (command, anthropic) building.","since":"2027-01-02T17:39:51.643092526Z","gate":null,"wake":"2027-01-02T17:44:51.682930858Z"},"clock":7}');
INSERT INTO public.slices VALUES ('01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 'issue:b61f54bb-0be6-43e2-86bf-c7f84f2df10a', 'alderline/crm', 'ALD-1-add-a-note', 1, '22e405e8db5c9c7cd4becb8a5d3704e8e36a7d36', true, NULL, NULL, '{}', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', '{}', NULL, 0, '2027-01-02 17:39:51.616313+00', '{"id":"01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650","created":"2027-01-02T17:39:50.282908922Z","route":{"repo":{"git_hub":"alderline/crm"},"goal":"deployed","guest":null},"brief":{"key":"ALD-1","title":"Add a note","text":"## Acceptance criteria\n\n1. There is a note.","pull_body":null,"labels":[],"read":{"criteria":["There is a note."],"details":["There is a note."],"out_of_scope":[],"builder":null,"must_stay":[],"how_checked":[],"guardrails":[],"files":[],"deletions":[]},"digest":"0ee3f3a46998ec43c6b20fee330f280c"},"issue":{"id":"b61f54bb-0be6-43e2-86bf-c7f84f2df10a","key":"ALD-1","title":"Add a note","description":"## Acceptance criteria\n\n1. There is a note.","url":"http://127.0.0.1:40827/workspace/issue/ALD-1","team":"50295cf6-07a9-402b-a023-e3dd009fb58c","team_key":"ALD","project":null,"state":{"name":"Deployed","kind":"started"},"labels":[],"priority":0,"blocked_by":[]},"branch":"ALD-1-add-a-note","base":{"branch":"main","commit":"39adb47112887e60ba9a158342fe0589d2fb9f8b","policy":{"Ok":{"setup":[],"verify":[],"test_command":null,"env":{},"services":[],"command_timeout":{"secs":1800,"nanos":0},"max_review_rounds":2,"prompts":".bellows/prompts","plan":false,"new_tests":"report","reviewers":[],"preview":null,"pulls":{"reviewer":null,"ignore_authors":[],"ignore_labels":[],"ignore_bases":[]},"gates":[],"default_gates":["env_files","ci_workflows","agent_settings","codeowners","verify_scripts","destructive_sql"],"placeholders":{"allow":[],"ignore_paths":[],"patterns":[]},"pairs":[["CLAUDE.md","AGENTS.md"]],"legacy_gates":null}},"has_ci":false,"read_at":1},"head":{"commit":"22e405e8db5c9c7cd4becb8a5d3704e8e36a7d36","fork":"39adb47112887e60ba9a158342fe0589d2fb9f8b","authors":["anthropic"],"carries":[]},"pushed":{"head":{"commit":"22e405e8db5c9c7cd4becb8a5d3704e8e36a7d36","fork":"39adb47112887e60ba9a158342fe0589d2fb9f8b","authors":["anthropic"],"carries":[]},"seq":19,"at":"2027-01-02T17:39:50.747704074Z"},"theirs":null,"pull":{"number":1,"url":"http://127.0.0.1:39773/alderline/crm/pull/1","state":"open","draft":false,"branch":"ALD-1-add-a-note","head":"22e405e8db5c9c7cd4becb8a5d3704e8e36a7d36","base":"main","labels":[]},"signals":{"commit":"22e405e8db5c9c7cd4becb8a5d3704e8e36a7d36","jobs":[],"required_jobs":[],"changed":"2027-01-02T17:39:50.860483200Z","preview":null,"is_conflicted":false,"objections":[],"reviews_needed":0,"asked_to_review":[]},"rerun":null,"heard_reviews":[],"behind":null,"trial":null,"enqueued":null,"landed":{"commit":"{base}","at":"2027-01-02T17:39:51.526971694Z","is_verified":true,"rollout":"no_deployments","deeds":[]},"catch_ups":[],"writes":[{"started":7,"seq":11,"by":{"name":"ember","runtime":"command","vendor":"anthropic","model":null},"why":"build","criteria":"0ee3f3a46998ec43c6b20fee330f280c","changed":true,"is_lost":false,"message":"## What changed\nI wrote notes/1.txt.","report":{"summary":"I wrote notes/1.txt.","not_verified":null,"for_reviewer":null,"follow_ups":[],"ask":null}}],"session":null,"advice":[],"evidence":[{"seq":14,"at":"2027-01-02T17:39:50.661506843Z","check":{"id":"rules","phase":"rules","judge":"diff"},"subject":{"commit":"22e405e8db5c9c7cd4becb8a5d3704e8e36a7d36","criteria":"0ee3f3a46998ec43c6b20fee330f280c"},"turn":1,"verdict":"pass","detail":{"survey":{"files":["notes/1.txt"],"added_lines":1,"removed_lines":0,"violations":[],"notes":[],"opt_outs":[],"protected":[],"migrations":[],"dependencies":[],"test_files":[],"learning":false}}},{"seq":17,"at":"2027-01-02T17:39:50.679792361Z","check":{"id":"verify","phase":"verify","judge":{"commands":[]}},"subject":{"commit":"22e405e8db5c9c7cd4becb8a5d3704e8e36a7d36","criteria":"0ee3f3a46998ec43c6b20fee330f280c"},"turn":1,"verdict":"pass","detail":{"commands":{"passed":[],"failed":null,"rewrites":[]}}},{"seq":30,"at":"2027-01-02T17:39:51.039168098Z","check":{"id":"review","phase":"review","judge":{"agent":{"by":{"name":"flint","runtime":"command","vendor":"openai","model":null},"protocol":"code_review","prompt":null}}},"subject":{"commit":"22e405e8db5c9c7cd4becb8a5d3704e8e36a7d36","criteria":"0ee3f3a46998ec43c6b20fee330f280c"},"turn":1,"verdict":"pass","detail":{"review":{"text":"AC-1: met · README.md:1\n\nAPPROVE","read":{"verdict":"approve","escalation":null,"findings":[],"answers":[{"criterion":1,"answer":"met","note":"README.md:1"}],"unplaced":[]}}}}],"runs":[{"id":"01a2d77c-8066-7743-a160-df5ca09cf873","seq":10,"role":"build","by":{"name":"ember","runtime":"command","vendor":"anthropic","model":null},"started":"2027-01-02T17:39:50.477010718Z","ended":"2027-01-02T17:39:50.614183345Z","usage":null,"last_line":"I wrote notes/1.txt."},{"id":"01a2d77c-8208-7538-a413-d58966821857","seq":29,"role":"review","by":{"name":"flint","runtime":"command","vendor":"openai","model":null},"started":"2027-01-02T17:39:50.876867342Z","ended":"2027-01-02T17:39:51.039168098Z","usage":null,"last_line":"APPROVE"}],"orders":[{"seq":36,"order":{"id":"5000000030","by":{"name":"olivia","rights":"deploy"},"command":{"approve":{"sha":null}},"place":{"comment":"github"},"at":"2027-01-02T17:39:51Z"},"reply":"done"}],"rulings":[{"seq":41,"by":"olivia","at":"2027-01-02T17:39:51Z","word":{"approve":["cd4ff72646fae91456c93e3a87a38672"]},"commit":"22e405e8db5c9c7cd4becb8a5d3704e8e36a7d36","question":"deploy"}],"asked":[{"key":"eaf48bc76f7c97aff2ce1e647630a862","question":"deploy","commit":"22e405e8db5c9c7cd4becb8a5d3704e8e36a7d36","covers":["cd4ff72646fae91456c93e3a87a38672"]}],"notices":[],"attempts":[],"setbacks":[],"looks":{"github":{"hinted":46,"seen":47,"missed":0,"at":"2027-01-02T17:39:51.553288061Z","swept":"2027-01-02T17:39:50.804328512Z"},"linear":{"hinted":38,"seen":40,"missed":0,"at":"2027-01-02T17:39:51.343636556Z","swept":"2027-01-02T17:39:50.376717004Z"}},"shown":[{"service":"linear","key":{"run":10},"content":"820bd26d323cecd3dab6d6b3cd64deb7","posted":{"id":"4b6d1fbb-c5d3-4299-addd-db1277ab087a","at":"2027-01-02T17:39:50.634Z"},"refused":null},{"service":"linear","key":"link","content":"6a1c71078ed82ff82deb53b7defededa","posted":null,"refused":null},{"service":"github","key":"description","content":"dd5ab8508b75f603866a52d8b38ffb58","posted":null,"refused":null},{"service":"linear","key":{"run":29},"content":"3d3b87e83c0213ea84dded8586d54bfe","posted":{"id":"32782c51-3e22-4938-99d7-1c798131195b","at":"2027-01-02T17:39:51.131Z"},"refused":null},{"service":"linear","key":{"verdict":30},"content":"8494c028ae7bde764791d5cdc8006214","posted":{"id":"7faa6f83-6606-4dc1-8338-19e0fe5cb119","at":"2027-01-02T17:39:51.135Z"},"refused":null},{"service":"linear","key":{"gate":"eaf48bc76f7c97aff2ce1e647630a862"},"content":"fd1655e94b1ba40a14fd93dc13862efa","posted":{"id":"1b9c8b04-d5b4-4ef5-b6ae-6dc8d2293234","at":"2027-01-02T17:39:51.139Z"},"refused":null},{"service":"github","key":{"verdict":30},"content":"810831413ca0aba5d1098bceb36f5209","posted":{"id":"5000000024","at":"2027-01-02T17:39:51Z"},"refused":null},{"service":"github","key":{"commit_status":"22e405e8db5c9c7cd4becb8a5d3704e8e36a7d36"},"content":"0c748fa8e3807f9c3c3475123b47ce2e","posted":null,"refused":null},{"service":"github","key":{"gate":"eaf48bc76f7c97aff2ce1e647630a862"},"content":"fd1655e94b1ba40a14fd93dc13862efa","posted":{"id":"5000000027","at":"2027-01-02T17:39:51Z"},"refused":null},{"service":"github","key":{"reply":36},"content":"bbded8edcd6bdf5e86e103b31715acb0","posted":null,"refused":null},{"service":"github","key":"status","content":"e04fd981237ed57e51b286e3a67cb19d","posted":{"id":"5000000008","at":"2027-01-02T17:39:50Z"},"refused":null},{"service":"linear","key":"status","content":"e04fd981237ed57e51b286e3a67cb19d","posted":{"id":"c73028e4-926a-4f97-a6a2-d741eb460c09","at":"2027-01-02T17:39:50.489Z"},"refused":null},{"service":"linear","key":"state","content":"0bcacfedd4c8c0d79550c9e61feb3558","posted":null,"refused":null}],"notified":[],"agent_session":null,"withdrawal":null,"state_written":"2027-01-02T17:39:51.585539496Z","state_to_restore":null,"end":{"merged":{"commit":"{base}","approved":true}},"record_handed_over":false,"tidy":true,"status":{"stage":"deployed","wait":"nothing","sentence":"Merged as c48342d. No deploy was confirmed beyond the merge.","since":"2027-01-02T17:39:51.553288061Z","gate":null,"wake":null},"clock":51}');
INSERT INTO public.summaries VALUES ('01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650', 'alderline/crm', 'ALD-1', 1, 'deployed', true, false, false, false, 0, 0, '''1'' ''a'' ''add'' ''ald'' ''ember'' ''flint'' ''note''', '{"id":"01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650","issue":"ALD-1","title":"Add a note","repo":"alderline/crm","pull":1,"author":null,"stage":"deployed","waiting_for":"Merged as c48342d. No deploy was confirmed beyond the merge.","since":"2027-01-02T17:39:51.553288061Z","created":"2027-01-02T17:39:50.282908922Z","ended":true,"needs_person":false,"question":null,"busy":false,"running":0,"queued":0,"agents":["ember"],"rounds":1,"cost":{"tokens":0,"micro_usd":0,"unpriced_tokens":0},"problems":[],"is_aside":false}', '{"id":"01a2d77c-7f8a-73f0-ad7a-3e3fafd3c650","issue":"ALD-1","title":"Add a note","repo":"alderline/crm","created":"2027-01-02T17:39:50.282908922Z","builder":"ember","outcome":"deployed","lead_seconds":1,"seconds_waiting_on_people":0,"rounds":1,"escalations":0,"first_try":{"review":true},"rules":{},"agents":{"ember":{"runs":1,"seconds":0,"cost":{"tokens":0,"micro_usd":0,"unpriced_tokens":0},"passed":0,"objected":0},"flint":{"runs":1,"seconds":0,"cost":{"tokens":0,"micro_usd":0,"unpriced_tokens":0},"passed":1,"objected":0}}}');
INSERT INTO public.summaries VALUES ('01a2d77c-84b9-77ba-9fbd-b26086d282a2', 'alderline/crm', 'ALD-2', NULL, 'building', false, false, false, false, 1, 0, '''2'' ''a'' ''add'' ''ald'' ''ember'' ''note''', '{"id":"01a2d77c-84b9-77ba-9fbd-b26086d282a2","issue":"ALD-2","title":"Add a note","repo":"alderline/crm","pull":null,"author":null,"stage":"building","waiting_for":"Now: ember (command, anthropic) building.","since":"2027-01-02T17:39:51.643092526Z","created":"2027-01-02T17:39:51.609144389Z","ended":false,"needs_person":false,"question":null,"busy":true,"running":1,"queued":0,"agents":["ember"],"rounds":0,"cost":{"tokens":0,"micro_usd":0,"unpriced_tokens":0},"problems":[],"is_aside":false}', '{"id":"01a2d77c-84b9-77ba-9fbd-b26086d282a2","issue":"ALD-2","title":"Add a note","repo":"alderline/crm","created":"2027-01-02T17:39:51.609144389Z","builder":null,"outcome":"under_way","lead_seconds":null,"seconds_waiting_on_people":0,"rounds":0,"escalations":0,"first_try":{},"rules":{},"agents":{}}');
INSERT INTO public.tallies VALUES ('2027-01-02', 'alderline/crm', 'started', 'ember', 1);
INSERT INTO public.tallies VALUES ('2027-01-02', 'alderline/crm', 'runs', 'ember', 1);
INSERT INTO public.tallies VALUES ('2027-01-02', 'alderline/crm', 'rounds', '', 1);
INSERT INTO public.tallies VALUES ('2027-01-02', 'alderline/crm', 'tried', 'review', 1);
INSERT INTO public.tallies VALUES ('2027-01-02', 'alderline/crm', 'passed_first_try', 'review', 1);
INSERT INTO public.tallies VALUES ('2027-01-02', 'alderline/crm', 'runs', 'flint', 1);
INSERT INTO public.tallies VALUES ('2027-01-02', 'alderline/crm', 'passed', 'flint', 1);
INSERT INTO public.tallies VALUES ('2027-01-02', 'alderline/crm', 'deployed', 'ember', 1);
INSERT INTO public.tallies VALUES ('2027-01-02', 'alderline/crm', 'lead_seconds', '', 1);
INSERT INTO public.tallies VALUES ('2027-01-02', 'alderline/crm', 'started', '', 1);
INSERT INTO public.watched_repos VALUES ('alderline/crm', '2027-01-02 17:39:50.266669+00', 0);
INSERT INTO public.workers VALUES ('graphile_worker_ba6df45e91b9bef9f8', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', true);
INSERT INTO public.workers VALUES ('graphile_worker_5d202e6900fdfc3088', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', true);
INSERT INTO public.workers VALUES ('graphile_worker_8c449790f245ff0665', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', true);
INSERT INTO public.workers VALUES ('graphile_worker_515739b2a9464e6215', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', true);
INSERT INTO public.workers VALUES ('graphile_worker_377d24129f9b00d8c9', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', false);
INSERT INTO public.workers VALUES ('graphile_worker_9f4dc06af8e2174280', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', false);
INSERT INTO public.workers VALUES ('graphile_worker_296e917d88e2bb3bb0', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', false);
INSERT INTO public.workers VALUES ('graphile_worker_55e889e4be5d6bb8e2', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', false);
INSERT INTO public.workers VALUES ('graphile_worker_c2489df86d61187701', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', false);
INSERT INTO public.workers VALUES ('graphile_worker_4e878ede94457ffc67', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', false);
INSERT INTO public.workers VALUES ('graphile_worker_d61bff6bed287399a3', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', false);
INSERT INTO public.workers VALUES ('graphile_worker_b5db26cc61f2bb86d1', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', false);
INSERT INTO public.workers VALUES ('graphile_worker_f7aba4c9367f2cb2ce', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', false);
INSERT INTO public.workers VALUES ('graphile_worker_a3886892e90b08c94d', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', false);
INSERT INTO public.workers VALUES ('graphile_worker_8ea5d0b272a23acbc5', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', false);
INSERT INTO public.workers VALUES ('graphile_worker_4ca690219d52f94a5d', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', false);
INSERT INTO public.workers VALUES ('graphile_worker_a4bb2e8bf155164ac3', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', false);
INSERT INTO public.workers VALUES ('graphile_worker_ab62354fac28918a67', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', false);
INSERT INTO public.workers VALUES ('graphile_worker_910d9ad8de5785cc16', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', false);
INSERT INTO public.workers VALUES ('graphile_worker_75fe66ec1e937b0522', '7cfeee5642644b7f9e4e153ecff28411bf2a62dc2f914573abe302309723422f', false);
SELECT pg_catalog.setval('graphile_worker.job_queues_id_seq', 1, false);
SELECT pg_catalog.setval('graphile_worker.jobs_id_seq1', 67, true);
SELECT pg_catalog.setval('graphile_worker.tasks_id_seq', 4, true);
SELECT pg_catalog.setval('public.actions_id_seq', 1, false);
SELECT pg_catalog.setval('public.deliveries_id_seq', 34, true);
SELECT pg_catalog.setval('public.history_id_seq', 15, true);
SELECT pg_catalog.setval('public.merge_places', 1, true);
ALTER TABLE ONLY graphile_worker._private_job_retirements
    ADD CONSTRAINT _private_job_retirements_pkey PRIMARY KEY (id);
ALTER TABLE ONLY graphile_worker._private_workers
    ADD CONSTRAINT _private_workers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY graphile_worker._private_job_queues
    ADD CONSTRAINT job_queues_pkey1 PRIMARY KEY (id);
ALTER TABLE ONLY graphile_worker._private_job_queues
    ADD CONSTRAINT job_queues_queue_name_key UNIQUE (queue_name);
ALTER TABLE ONLY graphile_worker._private_jobs
    ADD CONSTRAINT jobs_key_key1 UNIQUE (key);
ALTER TABLE ONLY graphile_worker._private_jobs
    ADD CONSTRAINT jobs_pkey1 PRIMARY KEY (id);
ALTER TABLE ONLY graphile_worker._private_known_crontabs
    ADD CONSTRAINT known_crontabs_pkey PRIMARY KEY (identifier);
ALTER TABLE ONLY graphile_worker.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY graphile_worker._private_tasks
    ADD CONSTRAINT tasks_identifier_key UNIQUE (identifier);
ALTER TABLE ONLY graphile_worker._private_tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.actions
    ADD CONSTRAINT actions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.bundles
    ADD CONSTRAINT bundles_pkey PRIMARY KEY (slice_id, commit);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_guid_service_key UNIQUE (guid, service);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.halt
    ADD CONSTRAINT halt_pkey PRIMARY KEY (is_only_row);
ALTER TABLE ONLY public.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (slice_id, id);
ALTER TABLE ONLY public.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (is_only_row);
ALTER TABLE ONLY public.passes
    ADD CONSTRAINT passes_pkey PRIMARY KEY (fingerprint);
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (slice_id);
ALTER TABLE ONLY public.run_files
    ADD CONSTRAINT run_files_pkey PRIMARY KEY (run_id, path);
ALTER TABLE ONLY public.run_logs
    ADD CONSTRAINT run_logs_pkey PRIMARY KEY (run_id, chunk);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.slices
    ADD CONSTRAINT slices_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.spending
    ADD CONSTRAINT spending_pkey PRIMARY KEY (day);
ALTER TABLE ONLY public.summaries
    ADD CONSTRAINT summaries_pkey PRIMARY KEY (slice_id);
ALTER TABLE ONLY public.tallies
    ADD CONSTRAINT tallies_pkey PRIMARY KEY (day, repo, measure, name);
ALTER TABLE ONLY public.vendor_pauses
    ADD CONSTRAINT vendor_pauses_pkey PRIMARY KEY (vendor);
ALTER TABLE ONLY public.watched_repos
    ADD CONSTRAINT watched_repos_pkey PRIMARY KEY (repo);
ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
CREATE INDEX _private_workers_last_heartbeat_at_idx ON graphile_worker._private_workers USING btree (last_heartbeat_at);
CREATE INDEX jobs_main_index ON graphile_worker._private_jobs USING btree (priority, run_at) INCLUDE (id, task_id, job_queue_id) WHERE (is_available = true);
CREATE INDEX jobs_no_queue_index ON graphile_worker._private_jobs USING btree (priority, run_at) INCLUDE (id, task_id) WHERE ((is_available = true) AND (job_queue_id IS NULL));
CREATE INDEX deliveries_in_trouble ON public.deliveries USING btree (id) WHERE ((outcome ~~ 'failed:%'::text) OR (outcome ~~ 'waiting:%'::text));
CREATE INDEX deliveries_unsorted ON public.deliveries USING btree (id) WHERE (outcome IS NULL);
CREATE INDEX deliveries_with_a_slice ON public.deliveries USING btree (id) WHERE (slice_id IS NOT NULL);
CREATE INDEX records_by_file ON public.records USING gin (files);
CREATE INDEX runs_by_slice ON public.runs USING btree (slice_id, id);
CREATE INDEX slices_awaiting ON public.slices USING btree (awaits, rank, id) WHERE (awaits IS NOT NULL);
CREATE INDEX slices_by_key ON public.slices USING btree (key, id);
CREATE INDEX slices_by_pull ON public.slices USING btree (repo, pull) WHERE (pull IS NOT NULL);
CREATE INDEX slices_holding_the_queue ON public.slices USING btree (repo) WHERE (failed_deploy IS NOT NULL);
CREATE INDEX slices_merging ON public.slices USING btree (repo, merge_place) WHERE (merge_place IS NOT NULL);
CREATE UNIQUE INDEX slices_one_at_a_time ON public.slices USING btree (key) WHERE (NOT ended);
CREATE UNIQUE INDEX slices_one_to_a_pull ON public.slices USING btree (repo, pull) WHERE ((NOT ended) AND (key !~~ 'comment:%'::text));
CREATE INDEX slices_seated ON public.slices USING btree (id) WHERE (seats <> '{}'::text[]);
CREATE INDEX slices_under_way ON public.slices USING btree (repo) WHERE (NOT ended);
CREATE INDEX slices_with_jobs ON public.slices USING btree (id) WHERE (jobs <> '{}'::text[]);
CREATE INDEX summaries_by_issue ON public.summaries USING btree (issue);
CREATE INDEX summaries_by_pull ON public.summaries USING btree (pull);
CREATE INDEX summaries_by_repo ON public.summaries USING btree (repo, slice_id);
CREATE INDEX summaries_by_stage ON public.summaries USING btree (stage, slice_id);
CREATE INDEX summaries_by_word ON public.summaries USING gin (words) WITH (fastupdate=off);
CREATE INDEX summaries_needing_a_person ON public.summaries USING btree (slice_id) WHERE needs_person;
CREATE INDEX summaries_under_way ON public.summaries USING btree (slice_id) WHERE (NOT ended);
CREATE TRIGGER announce AFTER INSERT ON public.actions FOR EACH STATEMENT EXECUTE FUNCTION public.announce('bellows_action');
CREATE TRIGGER announce AFTER UPDATE OF slice_id ON public.deliveries FOR EACH STATEMENT EXECUTE FUNCTION public.announce('bellows_outcome');
CREATE TRIGGER announce AFTER INSERT ON public.run_logs FOR EACH ROW EXECUTE FUNCTION public.announce_log();
CREATE TRIGGER announce AFTER INSERT OR UPDATE ON public.runs FOR EACH ROW EXECUTE FUNCTION public.announce_run();
ALTER TABLE ONLY graphile_worker._private_job_retirements
    ADD CONSTRAINT _private_job_retirements_id_fkey FOREIGN KEY (id) REFERENCES graphile_worker._private_jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.bundles
    ADD CONSTRAINT bundles_slice_id_fkey FOREIGN KEY (slice_id) REFERENCES public.slices(id);
ALTER TABLE ONLY public.history
    ADD CONSTRAINT history_slice_id_fkey FOREIGN KEY (slice_id) REFERENCES public.slices(id);
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_slice_id_fkey FOREIGN KEY (slice_id) REFERENCES public.slices(id);
ALTER TABLE ONLY public.run_files
    ADD CONSTRAINT run_files_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.run_logs
    ADD CONSTRAINT run_logs_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_slice_id_fkey FOREIGN KEY (slice_id) REFERENCES public.slices(id);
ALTER TABLE ONLY public.summaries
    ADD CONSTRAINT summaries_slice_id_fkey FOREIGN KEY (slice_id) REFERENCES public.slices(id);
ALTER TABLE graphile_worker._private_job_queues ENABLE ROW LEVEL SECURITY;
ALTER TABLE graphile_worker._private_jobs ENABLE ROW LEVEL SECURITY;
ALTER TABLE graphile_worker._private_known_crontabs ENABLE ROW LEVEL SECURITY;
ALTER TABLE graphile_worker._private_tasks ENABLE ROW LEVEL SECURITY;
