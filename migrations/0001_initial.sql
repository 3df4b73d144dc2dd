-- Text that agents and users wrote is kept as bytea, or as JSON in a text column, because
-- Postgres' text and jsonb cannot hold a NUL.

create table deliveries (
    id bigint generated always as identity primary key,
    service text not null,
    -- The sender's own id, which is the same when it delivers again.
    guid text collate "C" not null,
    event text not null,
    -- Its JSON, as one LZ4 block behind its length.
    body bytea not null,
    received timestamptz not null default now(),
    -- What Bellows made of it, or why it was ignored. Null until the inbox has sorted it.
    outcome text,
    slice_id uuid,
    unique (guid, service)
) with (toast_tuple_target = 8160);
-- A body is compressed already, and most fit in their row, which is cheaper than a side table.
alter table deliveries alter body set storage external;
create index deliveries_unsorted on deliveries (id) where outcome is null;
create index deliveries_with_a_slice on deliveries (id) where slice_id is not null;
create index deliveries_in_trouble on deliveries (id)
    where outcome like 'failed:%' or outcome like 'waiting:%';

create sequence merge_places;

-- `facts` is the slice. The other columns are copies of some facts, to find slices by.
create table slices (
    id uuid primary key,
    -- What the slice is for, such as an issue. Only one slice at a time works on it.
    key text not null,
    repo text not null,
    branch text not null,
    pull bigint,
    head text,
    ended boolean not null,
    -- Its place in its repository's merge queue. The lowest has the turn.
    merge_place bigint,
    -- Its name, while its failed deploy holds that queue.
    failed_deploy text,
    -- The keys of the jobs that should exist for it. The sweep looks for those that do not.
    jobs text[] not null default '{}',
    -- The node that has its builder's worktree and session.
    home text,
    -- One entry for each place that its runs take in a limited pool.
    seats text[] not null default '{}',
    -- The pool that it waits for, where the lowest rank goes first.
    awaits text,
    rank smallint not null default 0,
    updated timestamptz not null default now(),
    facts text not null
);
create unique index slices_one_at_a_time on slices (key) where not ended;
create unique index slices_one_to_a_pull on slices (repo, pull)
    where not ended and key not like 'comment:%';
create index slices_by_key on slices (key, id);
create index slices_by_pull on slices (repo, pull) where pull is not null;
create index slices_under_way on slices (repo) where not ended;
create index slices_merging on slices (repo, merge_place) where merge_place is not null;
create index slices_holding_the_queue on slices (repo) where failed_deploy is not null;
create index slices_with_jobs on slices (id) where jobs <> '{}';
create index slices_seated on slices (id) where seats <> '{}';
create index slices_awaiting on slices (awaits, rank, id) where awaits is not null;

-- The slices under way that care about a branch or a commit. One that is landing cares about any
-- commit, since a later deployment may hold its change.
create function concerned(repo text, branch text, commit text) returns setof uuid
language sql stable as $$
    select id from slices
    where repo = $1 and not ended and (
        branch = $2 or head = $3
        or $3 is not null and (merge_place is not null or failed_deploy is not null)
    )
$$;

-- Commits that are not pushed yet, so that any machine can go on with them.
create table bundles (
    slice_id uuid not null references slices,
    commit text not null,
    -- The published commits that it builds on.
    needs text[] not null,
    bytes bytea not null,
    primary key (slice_id, commit)
);

-- Appended to and never replayed.
create table history (
    slice_id uuid not null references slices,
    id bigint generated always as identity,
    at timestamptz not null,
    -- The event, and the status that it led to.
    event text not null,
    status text not null,
    primary key (slice_id, id)
);

create table runs (
    id uuid primary key,
    slice_id uuid not null references slices,
    doing text not null,
    prompt bytea,
    started timestamptz not null default now(),
    ended timestamptz
);
create index runs_by_slice on runs (slice_id, id);

create table run_logs (
    run_id uuid not null references runs on delete cascade,
    chunk integer not null,
    bytes bytea not null,
    primary key (run_id, chunk)
);

-- QA's own tests and screenshots.
create table run_files (
    run_id uuid not null references runs on delete cascade,
    path text not null,
    bytes bytea not null,
    primary key (run_id, path)
);

-- What the scribe wrote, for later builds that touch the same files.
create table records (
    slice_id uuid primary key references slices,
    repo text not null,
    files text[] not null,
    entry bytea not null
);
create index records_by_file on records using gin (files);

-- When Bellows first watched a repository, and the newest pull request that was open then.
create table watched_repos (
    repo text primary key,
    since timestamptz not null default now(),
    last_old_pull bigint
);

create table vendor_pauses (
    vendor text primary key,
    pause text not null
);

-- The queue's workers of each node, so that a restarted node frees their jobs at once.
create table workers (
    id text primary key,
    node text not null,
    takes_runs boolean not null
);

-- What all agents used on each day, in UTC.
create table spending (
    day date primary key,
    input_tokens bigint not null,
    output_tokens bigint not null,
    micro_usd bigint not null
);

-- What every process must agree on.
create table installation (
    is_only_row boolean primary key default true check (is_only_row),
    -- Only for processes that share a database and are given no token.
    admin_token text,
    -- How often the sweep has found a slice stranded.
    swept bigint not null default 0
);
insert into installation default values;

-- What lists show of each slice, written with it, so that no list decodes a slice's facts.
create table summaries (
    slice_id uuid primary key references slices,
    repo text not null,
    issue text,
    pull bigint,
    stage text not null,
    ended boolean not null,
    needs_person boolean not null,
    has_problems boolean not null,
    -- It only answers a comment, or the policy does not want its pull request.
    is_aside boolean not null,
    running bigint not null,
    queued bigint not null,
    words tsvector not null,
    summary text not null,
    score text not null
);
create index summaries_by_repo on summaries (repo, slice_id);
create index summaries_by_issue on summaries (issue);
create index summaries_by_pull on summaries (pull);
create index summaries_by_stage on summaries (stage, slice_id);
create index summaries_under_way on summaries (slice_id) where not ended;
create index summaries_needing_a_person on summaries (slice_id) where needs_person;
create index summaries_by_word on summaries using gin (words) with (fastupdate = off);

-- The slices' scores, summed by the day on which each started. The scorecard reads only this.
create table tallies (
    day date not null,
    repo text not null,
    measure text not null,
    name text not null,
    total bigint not null,
    primary key (day, repo, measure, name)
);

-- Sessions and one-time links. Only a fingerprint of each secret is kept.
create table passes (
    fingerprint text primary key,
    is_link boolean not null,
    person text not null,
    expires timestamptz not null
);

-- What people did on the page or through the API.
create table actions (
    id bigint generated always as identity primary key,
    at timestamptz not null default now(),
    person text not null,
    what text not null,
    slice_id uuid
);

-- It has a row while Bellows is paused.
create table halt (
    is_only_row boolean primary key default true check (is_only_row),
    person text not null,
    since timestamptz not null default now()
);

-- Tells open pages what has changed, where that is not a slice's own facts.
create function announce_log() returns trigger language plpgsql as $$
begin
    perform pg_notify('bellows_log', new.run_id::text);
    return null;
end $$;
create trigger announce after insert on run_logs for each row execute function announce_log();

create function announce_run() returns trigger language plpgsql as $$
begin
    perform pg_notify('bellows_run', new.slice_id::text);
    return null;
end $$;
create trigger announce after insert or update on runs
    for each row execute function announce_run();

create function announce() returns trigger language plpgsql as $$
begin
    perform pg_notify(tg_argv[0], '');
    return null;
end $$;
create trigger announce after update of slice_id on deliveries
    execute function announce('bellows_outcome');
create trigger announce after insert on actions execute function announce('bellows_action');

-- lz4 takes several times as many rows a second as the default, where the server has it.
do $$
begin
    execute 'alter table slices alter facts set compression lz4';
    execute 'alter table run_logs alter bytes set compression lz4';
exception when feature_not_supported or syntax_error then
    null;
end $$;
