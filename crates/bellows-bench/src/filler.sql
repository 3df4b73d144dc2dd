-- Adds finished slices numbered {from} to {to}, as copies of a real one, with ten deliveries each.
create temporary table filler as
select n, lpad(to_hex(n), 32, '0')::uuid as id from generate_series({from}, {to}) n;
create temporary table model as select slice_id from summaries where issue = 'ALD-1';

insert into slices (id, key, repo, branch, pull, head, ended, facts)
select filler.id, 'filler:' || n, repo, 'filler-' || n, 1000 + n, md5(n::text), true, facts
from filler, slices where slices.id = (table model);

insert into summaries (slice_id, repo, issue, pull, stage, ended, needs_person, has_problems,
                       is_aside, running, queued, words, summary, score)
select id, repo, 'OLD-' || n, 1000 + n, stage, true, false, false, false, 0, 0,
       words || array_to_tsvector(array['old', n::text, 'topic' || n % 1000]),
       replace(replace(summary, slice_id::text, id::text), 'ALD-1', 'OLD-' || n),
       replace(score, slice_id::text, id::text)
from filler, summaries where slice_id = (table model);

insert into history (slice_id, at, event, status)
select id, at, event, status from filler,
    (select at, event, status from history where slice_id = (table model) order by id limit 2) few;

insert into runs (id, slice_id, doing, ended) select id, id, 'building', now() from filler;
insert into run_logs (run_id, chunk, bytes) select id, 0, 'Done.' from filler;

-- Each body is an empty object, compressed.
insert into deliveries (service, guid, event, body, outcome, slice_id)
select 'github', md5(n || ':' || copy), 'push', '\x02000000207b7d', 'ignored: filler',
       case when copy = 1 then id end
from filler, generate_series(1, 10) copy;

insert into actions (person, what, slice_id)
select 'operator', 'approved', id from filler;

-- They are spread over a year.
insert into tallies
select day - ago, repo, measure, name, total * ({to} - {from}) / 365
from tallies, generate_series(1, 365) ago where day = (select max(day) from tallies)
on conflict (day, repo, measure, name) do update set total = tallies.total + excluded.total;

drop table filler, model;
