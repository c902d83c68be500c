-- The change from the count p_days before a reading, whose count is p_value. The straight line may
-- start a week before that day. Without an earlier count there is no row.
create or replace function count_growth(
    p_profile bigint, p_count text, p_read_on date, p_value bigint, p_days integer,
    p_percent_from bigint
) returns table (change float8, percent float8, estimated boolean, start numeric)
language sql stable as $$
    select round(p_value - value, 2)::float8,
        case when value >= p_percent_from then round((p_value - value) * 100 / value, 4)::float8 end,
        estimated, value
    from count_on(p_profile, p_count, p_read_on - p_days, 7, p_days + 7)
$$;

create or replace function followers_growth(
    p_profile bigint, p_read_on date, p_followers bigint, p_days integer, p_percent_from bigint
) returns table (change float8, percent float8) language sql stable as $$
    select change, percent
    from count_growth(p_profile, 'followers_count', p_read_on, p_followers, p_days, p_percent_from)
$$;

-- The growth up to the reading of p_read_on, with how far it can be trusted. Both of its ends may
-- be rounded down, so a change of one step can stand for next to nothing.
create or replace function explained_growth(
    p_profile bigint, p_platform platform, p_count text, p_read_on date, p_days integer,
    p_percent_from bigint
) returns table (
    change float8, percent float8, estimated boolean, rounding bigint, within_rounding boolean
) language sql stable as $$
    select change, percent, estimated, step, coalesce(abs(change) <= step, false)
    from known_counts(p_profile, p_count) reading,
        count_growth(p_profile, p_count, p_read_on, reading.value, p_days, p_percent_from),
        rounding_step(p_platform, p_count, greatest(reading.value, start)) step
    where reading.date = p_read_on
$$;

-- A profile's latest reading at or before a day. If it lacks followers or views, those come from a
-- reading shortly before it.
create or replace function latest_counts(p_profile bigint, p_platform platform, p_day date)
returns table (
    reading_date date, followers_count bigint, following_count bigint, post_count bigint,
    video_count bigint, view_count bigint, followers_date date, views_date date
) language sql stable as $$
    select r.date, coalesce(r.followers_count, f.value), r.following_count::bigint,
        r.post_count::bigint, r.video_count::bigint, coalesce(r.view_count, v.value),
        case when r.followers_count is null then f.date else r.date end,
        case when r.view_count is null then v.date else r.date end
    from (
        select * from social_profile_daily_metrics
        where social_profile_id = p_profile and date <= p_day order by date desc limit 1) r
    -- A null day makes a search end before it reads anything.
    left join last_known_count(p_profile, 'followers_count',
        case when r.followers_count is null then r.date end) f on true
    left join last_known_count(p_profile, 'view_count',
        case when r.view_count is null and has_views(p_platform) then r.date end) v on true
$$;

-- A day's rollup, worked out from the readings. The planner inlines it, so a condition on the
-- profile applies first. Each profile costs a few index probes, however long its history is.
create or replace function computed_rollups(p_day date, p_percent_from bigint)
returns setof dashboard_daily_rollups language sql stable as $$
    select p.id, p_day, reading_date, followers_count, following_count, post_count, video_count,
        view_count, f1.change, f1.percent, f7.change, f7.percent, f30.change, f30.percent,
        p.platform, followers_date, views_date, views.in_1, views.in_7, views.in_30
    from social_profiles p cross join latest_counts(p.id, p.platform, p_day)
    left join followers_growth(p.id, followers_date, followers_count, 1, p_percent_from) f1 on true
    left join followers_growth(p.id, followers_date, followers_count, 7, p_percent_from) f7 on true
    left join followers_growth(p.id, followers_date, followers_count, 30, p_percent_from) f30 on true
    left join lateral (
        select
            (select change from count_growth(p.id, 'view_count', views_date, view_count, 1, null)),
            (select change from count_growth(p.id, 'view_count', views_date, view_count, 7, null)),
            (select change from count_growth(p.id, 'view_count', views_date, view_count, 30, null))
        where view_count is not null offset 0
    ) views (in_1, in_7, in_30) on true
    where is_visible(p)
$$;
