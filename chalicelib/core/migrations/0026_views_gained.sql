-- Followers and views have dates of their own, since the newest reading may lack either.
alter table dashboard_daily_rollups
    add column followers_date date,
    add column views_date date,
    add column views_gained_1d double precision,
    add column views_gained_7d double precision,
    add column views_gained_30d double precision;

-- The stored rollups scaled an older change instead of following the straight line. They and the
-- boards stay as they are, but no new board is ranked from them.
update dashboard_rollup_builds set finished = false;
insert into dashboard_refresh_requests (reason)
select 'upgraded' where exists (select from dashboard_rollup_builds);
