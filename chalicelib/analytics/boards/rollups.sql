-- The change over p_days up to a reading. It is measured from the newest count that is at least
-- that old, and at most a week older, and scaled to p_days. Without such a count there is no row.
create or replace function followers_growth(
    p_profile bigint, p_read_on date, p_followers bigint, p_days integer, p_percent_from bigint
) returns table (change float8, percent float8) language sql stable as $$
    select round((p_followers - followers_count)::numeric * p_days / (p_read_on - date), 2)::float8,
        case when followers_count >= p_percent_from then round(
            (p_followers - followers_count)::numeric * p_days * 100
                / (followers_count::numeric * (p_read_on - date)), 4)::float8 end
    from social_profile_daily_metrics
    where social_profile_id = p_profile and followers_count is not null
      and date between p_read_on - (p_days + 7) and p_read_on - p_days
    order by date desc limit 1
$$;

-- A day's rollup, worked out from the readings. The planner inlines it, so a condition on the
-- profile applies first. Each profile costs a few index probes, however long its history is.
create or replace function computed_rollups(p_day date, p_percent_from bigint)
returns setof dashboard_daily_rollups language sql stable as $$
    select p.id, p_day, r.date, r.followers_count::bigint, r.following_count::bigint,
        r.post_count::bigint, r.video_count::bigint, r.view_count::bigint,
        d1.change, d1.percent, d7.change, d7.percent, d30.change, d30.percent, p.platform
    from social_profiles p cross join lateral (
        select * from social_profile_daily_metrics
        where social_profile_id = p.id and date <= p_day order by date desc limit 1) r
    left join followers_growth(p.id, r.date, r.followers_count, 1, p_percent_from) d1 on true
    left join followers_growth(p.id, r.date, r.followers_count, 7, p_percent_from) d7 on true
    left join followers_growth(p.id, r.date, r.followers_count, 30, p_percent_from) d30 on true
    where is_visible(p)
$$;
