-- Followers and views have dates of their own, since the newest reading may lack either.
alter table dashboard_daily_rollups
    add column followers_date date,
    add column views_date date,
    add column views_gained_1d double precision,
    add column views_gained_7d double precision,
    add column views_gained_30d double precision;

-- Which way of working out growth a day's rollup followed. The stored ones scaled an older change.
-- They and their boards stay as they are, but no new board is ranked from them.
alter table dashboard_rollup_builds add column rule smallint not null default 1;
