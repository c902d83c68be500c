"""An installation of any size: for each profile, 10 jobs, 50 videos and 31 readings."""

import io

from chalicelib.access import tokens
from chalicelib.commands.runner import run_command
from chalicelib.commands.table import COMMANDS
from chalicelib.core.console import Console

# Even ids are channels. Workspace 1 watches every profile, the others a twentieth each.
_STATEMENTS = """
insert into workspaces (name, created_at) select 'w' || n, %(now)s from generate_series(1, 21) n;

insert into social_profiles (platform, handle, external_id, title, created_at, last_scraped_at,
    pro_enabled, missing_since)
select (array['youtube', 'instagram'])[n %% 2 + 1]::platform, left(md5(n::text), 14),
    case when n %% 2 = 0 then 'UC' || left(md5(n::text), 22) end, 'Creator ' || md5((-n)::text),
    %(now)s - interval '60 days', %(now)s - n %% 4 * interval '20 hours', n %% 10 = 0,
    case when n %% (%(size)s / 50) = 1 then %(now)s end
from generate_series(1, %(size)s) n;

insert into watchers (workspace_id, social_profile_id, created_at)
select unnest(array[1, 2 + id / 2 %% 20]), id, %(now)s from social_profiles;

insert into social_profile_daily_metrics (social_profile_id, date, taken_at, followers_count)
select id, %(now)s::date - age, %(now)s, id * 7919 %% 1000003 + (31 - age) * (id %% 97)
from generate_series(30, 0, -1) age, social_profiles;

insert into youtube_videos (social_profile_id, video_id, title, published_at, created_at,
    duration_seconds, view_count)
select id, id || '-' || age, 'Video ' || age, %(now)s - age * interval '31 hours', %(now)s,
    30 + age * 7, id * age %% 99991
from generate_series(100, 1, -1) age, social_profiles where platform = 'youtube';

create table scores partition of youtube_video_scores default;

insert into youtube_video_scores (youtube_video_id, date, score, group_size, is_final)
select id, %(now)s::date - 1, id %% 100, 20, true from youtube_videos where duration_seconds < 170;

insert into collector_jobs (created_at, source, job_type, status, priority, handle, payload,
    collector_client_id, finished_at, error_code, error_message)
select %(now)s - interval '14 days', 'instagram', 'daily_scrape', status::job_status, n %% 3 * 10,
    left(md5((n %% (%(size)s / 2) * 2 + 1)::text), 14), '{}',
    case when status <> 'queued' then (%(clients)s::uuid[])[n %% 20 + 1] end,
    case when status <> 'queued' then %(now)s - interval '14 days' * (1 - n / 9.6 / %(size)s) end,
    case when status = 'failed' then 'not_found' end, case when status = 'failed' then 'Gone' end
from generate_series(1, %(size)s * 10) n, lateral (select case when n > 9.6 * %(size)s then 'queued'
    when n %% 23 = 0 then 'failed' else 'completed' end as status) chosen;

insert into import_runs (workspace_id, created_by, sync_videos, total, done, created_at,
    finished_at)
select 1, 1, false, %(size)s, %(size)s, %(now)s, %(now)s from generate_series(1, %(size)s / 20);

insert into import_items (run_id, position, line, status, platform, reference)
select 1, id, id, 'done', platform, handle from social_profiles;

insert into audit_entries (at, user_name, token_id, action, details, outcome)
select %(now)s, 'admin', 1, 'sign_in', '{}', 'Signed in.' from social_profiles;

insert into alerts (key, level, message, started_at, cleared_at)
select id, 'warning', 'Something', %(now)s, %(now)s from social_profiles where id %% 10 = 0;

insert into command_runs (command, options, outcome, started_at, ended_at)
select case when id <= cardinality(names) then names[id] else 'tasks:dispatch' end, '{}',
    'succeeded', %(now)s, %(now)s
from social_profiles, cast(%(commands)s as text[]) names order by id;

insert into command_requests (command, options, requested_by, created_at)
values ('tokens:list', '{}', 1, %(now)s);

insert into api_token_usage_logs select id, date_trunc('hour', %(now)s) - n * interval '1 hour', 100
from personal_access_tokens, generate_series(1, 720) n
"""


def fill(rt, size):
    for number in range(20):
        tokens.issue(rt, f"collector {number}", "collector")
    clients = [client for (client,) in rt.db.execute("select id from collector_clients")]
    values = {"size": size, "now": rt.now(), "clients": clients, "commands": list(COMMANDS)}
    rt.db.execute("set session_replication_role = replica")  # No checks of foreign keys.
    for statement in _STATEMENTS.split(";"):
        rt.db.execute(statement, values)
    rt.db.execute("reset session_replication_role")
    rt.db.execute("vacuum analyze")
    for name, options in (
        ("dashboard:refresh", {"force": True}),
        ("youtube:aggregate-publishing-stats", {"profile": 2}),
    ):
        run_command(rt, COMMANDS[name], options, Console(io.StringIO(), io.StringIO()))
    rt.db.execute("analyze leaderboards, dashboard_daily_rollups")
