-- A period runs from the count on its first day to the count on its last. Use these in FROM.

-- Where no line can be drawn to the first or last day, the nearest reading within the period stands
-- with its own date. The limit ends each union at its first row, so the second search rarely runs.
-- There is no row if nothing is known, or if p_count is null.
create or replace function count_over(p_profile bigint, p_count text, p_from date, p_to date)
returns table (
    start_value bigint, start_date date, end_value bigint, end_date date, change bigint,
    estimated boolean, partial boolean
) language sql stable as $$
    select opening.value, opening.date, closing.value, closing.date,
        -- One reading within a longer period says nothing about a change.
        case when opening.date < closing.date or p_from = p_to then closing.value - opening.value end,
        opening.estimated or closing.estimated, opening.date > p_from or closing.date < p_to
    from (
        select value::bigint, p_from as date, estimated from count_on(p_profile, p_count, p_from, 35, 35)
        union all (
            select value, date, false from known_counts(p_profile, p_count)
            where date between p_from and p_to order by date limit 1)
        limit 1
    ) opening, (
        select value::bigint, p_to as date, estimated from count_on(p_profile, p_count, p_to, 35, 35)
        union all (
            select value, date, false from known_counts(p_profile, p_count)
            where date between p_from and p_to order by date desc limit 1)
        limit 1
    ) closing
    where p_count is not null
$$;

-- count_over(), and whether the change is at most one step of a count that the platform rounds.
create or replace function rounded_count_over(
    p_profile bigint, p_platform platform, p_count text, p_from date, p_to date
) returns table (
    start_value bigint, start_date date, end_value bigint, end_date date, change bigint,
    estimated boolean, partial boolean, rounding bigint, within_rounding boolean
) language sql stable as $$
    select span.*, step, coalesce(abs(change) <= step, false)
    from count_over(p_profile, p_count, p_from, p_to) span,
        lateral (select rounding_step(p_platform, p_count, greatest(start_value, end_value))) r (step)
$$;

-- A profile's figures in a report. There is always one row.
create or replace function period_figures(p_profile bigint, p_platform platform, p_from date, p_to date)
returns table (
    followers_start bigint, followers_end bigint, followers_change bigint,
    followers_change_percent float8, start_date date, end_date date, estimated boolean,
    partial boolean, within_rounding boolean, rounding bigint,
    views_gained bigint, views_estimated boolean, views_partial boolean,
    posts_published bigint, posts_estimated boolean, posts_partial boolean
) language sql stable as $$
    select followers.start_value, followers.end_value, followers.change,
        round(100.0 * followers.change / nullif(followers.start_value, 0), 2)::float8,
        followers.start_date, followers.end_date,
        coalesce(followers.estimated, false), coalesce(followers.partial, false),
        coalesce(followers.within_rounding, false), followers.rounding,
        views.change, coalesce(views.estimated, false), coalesce(views.partial, false),
        posts.change, coalesce(posts.estimated, false), coalesce(posts.partial, false)
    from (select) always
    left join rounded_count_over(p_profile, p_platform, 'followers_count', p_from, p_to) followers on true
    left join count_over(
        p_profile, case when has_views(p_platform) then 'view_count' end, p_from, p_to) views on true
    left join count_over(p_profile, content_count(p_platform), p_from, p_to) posts on true
$$;
