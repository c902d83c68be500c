-- One count of a profile through time. p_count names a column of the readings. Use these in FROM:
-- Postgres then folds them into the calling query, and each costs an index probe or two.

create or replace function known_counts(p_profile bigint, p_count text)
returns table (date date, value bigint) language sql stable as $$
    select * from (
        select date, case p_count
            when 'followers_count' then followers_count when 'following_count' then following_count
            when 'post_count' then post_count when 'video_count' then video_count
            when 'view_count' then view_count end::bigint as value
        from social_profile_daily_metrics where social_profile_id = p_profile
    ) readings where value is not null
$$;

-- The newest count of the week that ends on p_day. One that stays hidden for longer is unknown.
create or replace function last_known_count(p_profile bigint, p_count text, p_day date)
returns table (date date, value bigint) language sql stable as $$
    select * from known_counts(p_profile, p_count)
    where date between p_day - 6 and p_day order by date desc limit 1
$$;

-- The count on a day: that day's reading, or else a point on the straight line between the readings
-- on either side. There is no row unless the earlier one is at most p_days_before older than the
-- day, and the two are at most p_days_apart.
create or replace function count_on(
    p_profile bigint, p_count text, p_day date, p_days_before integer, p_days_apart integer
) returns table (value numeric, estimated boolean) language sql stable as $$
    select coalesce(between_them.value, earlier.value), earlier.date < p_day
    from (
        select * from known_counts(p_profile, p_count)
        where date between p_day - p_days_before and p_day order by date desc limit 1
    ) earlier left join lateral (
        select earlier.value + (later.value - earlier.value)::numeric(40, 20)
            * (p_day - earlier.date) / (later.date - earlier.date) as value
        from known_counts(p_profile, p_count) later
        where earlier.date < p_day and later.date > p_day
          and later.date <= earlier.date + p_days_apart
        order by later.date limit 1
    ) between_them on true
    where earlier.date = p_day or between_them.value is not null
$$;
