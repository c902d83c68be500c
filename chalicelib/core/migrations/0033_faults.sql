create type request_fault as enum ('write', 'lock', 'slow');

-- The latest run of requests that the database failed, for each cause. The rows are there from the
-- start, since changing one in its place still works on a full disk.
create table request_faults (
    fault request_fault primary key,
    requests integer not null default 0,
    last_at timestamptz
);

insert into request_faults (fault) values ('write'), ('lock'), ('slow');

create index tasks_refetching on tasks (id) where kind like 'refetch%';
