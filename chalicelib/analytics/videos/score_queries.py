"""The statements that score one day, in order. Each leaves a temporary table for the next.

Their sizes cannot be foreseen (the newest day is missing from the table's statistics), so each
table is analysed before it is joined.
"""

_SPANS = """
    select youtube_video_id as id, count(*) as readings,
        min(date) filter (where view_count is not null) as first_day,
        max(date) filter (where view_count is not null) as last_day
    from youtube_video_daily_metrics where date between %(since)s and %(day)s
    group by youtube_video_id
"""

_CHANNELS = """
    select p.id, nullif(subscribers, 0)::float8 as subscribers, case
        when subscribers is null then 'unknown'
        when subscribers < 10000 then 'under_10k'
        when subscribers < 100000 then 'under_100k'
        when subscribers < 1000000 then 'under_1m'
        when subscribers < 10000000 then 'under_10m'
        else 'from_10m' end::subscriber_tier as tier
    from social_profiles p left join subscribers_on(p.id, %(day)s) on true
    where p.platform = 'youtube'
"""

# Each part is a single division, so that equal ratios are equal numbers and tie.
_VIDEOS = """
    select *, readings >= %(min_readings)s and num_nonnulls(velocity, reach, engagement) > 0
        as is_scored
    from (
        select s.id, c.id as channel_id, s.readings, c.tier, v.is_effective_short as is_short,
            case when v.published_at >= %(day)s::date - 7 then 'to_7_days'
                 when v.published_at >= %(day)s::date - 30 then 'to_30_days'
                 else 'older' end::video_age as age,
            (last.view_count - first.view_count)
                / (nullif(s.last_day - s.first_day, 0) * c.subscribers) as velocity,
            last.view_count / c.subscribers as reach,
            (last.like_count::float8 + last.comment_count) / nullif(last.view_count, 0)
                as engagement
        from score_spans s
        join youtube_video_daily_metrics first on first.youtube_video_id = s.id
            and first.date = s.first_day and first.date between %(since)s and %(day)s
        join youtube_video_daily_metrics last on last.youtube_video_id = s.id
            and last.date = s.last_day and last.date between %(since)s and %(day)s
        join youtube_videos v on v.id = s.id
        join score_channels c on c.id = v.social_profile_id
        where v.removed_at is null or v.removed_at >= %(day)s::date + 1
    ) parts
"""

# A row for each group in use and each cell (tier, format, age) in it. A widened group takes in
# its big cells too, but only to compare with: their videos have groups of their own.
_GROUPS = """
    with cells as (
        select tier, is_short, age,
            count(*) < %(min_group)s as any_age,
            sum(count(*)) over (partition by is_short, tier) < %(min_group)s as any_tier,
            sum(count(*)) over (partition by is_short) < %(min_group)s as any_format,
            count(*) as videos, count(velocity) as velocities, count(reach) as reaches,
            count(engagement) as engagements
        from score_videos where is_scored group by tier, is_short, age
        having (select count(*) from score_videos where is_scored) >= %(min_group)s
    ), placed as (
        select *, case when not any_tier then tier end as group_tier,
            case when not any_format then is_short end as group_is_short,
            case when not any_age then age end as group_age
        from cells
    ), groups as (
        select row_number() over () as number, group_tier, group_is_short, group_age
        from placed group by group_tier, group_is_short, group_age
    )
    select g.*, c.tier, c.is_short, c.age,
        (c.group_tier, c.group_is_short, c.group_age) is not distinct from
            (g.group_tier, g.group_is_short, g.group_age) as is_home,
        (sum(videos) over whole)::integer as size,
        (sum(velocities) over whole)::integer as velocity_count,
        (sum(reaches) over whole)::integer as reach_count,
        (sum(engagements) over whole)::integer as engagement_count
    from groups g join placed c on c.tier = coalesce(g.group_tier, c.tier)
        and c.is_short = coalesce(g.group_is_short, c.is_short)
        and c.age = coalesce(g.group_age, c.age)
    window whole as (partition by g.number)
"""

# A part's rank counts the videos below, plus those below or equal. That is twice the mid-rank.
_RESULTS = """
    with ranked as (
        select v.id, v.channel_id, v.velocity, v.reach, v.engagement,
            g.number, g.is_home,
            case when velocity is not null then
                rank() over by_velocity - 1 + count(*) over by_velocity end as velocity_rank,
            case when reach is not null then
                rank() over by_reach - 1 + count(*) over by_reach end as reach_rank,
            case when engagement is not null then
                rank() over by_engagement - 1 + count(*) over by_engagement end as engagement_rank
        from score_videos v join score_groups g using (tier, is_short, age) where v.is_scored
        window by_velocity as (partition by g.number order by velocity),
            by_reach as (partition by g.number order by reach),
            by_engagement as (partition by g.number order by engagement)
    ), compared as (
        select r.*, g.size, g.group_tier, g.group_age, g.group_is_short,
            50 * velocity_rank / g.velocity_count::float8 as velocity_percentile,
            50 * reach_rank / g.reach_count::float8 as reach_percentile,
            50 * engagement_rank / g.engagement_count::float8 as engagement_percentile
        from ranked r
        join (select distinct on (number) * from score_groups) g using (number)
        where r.is_home and (%(profile)s::bigint is null or r.channel_id = %(profile)s)
    )
    select id as youtube_video_id, %(day)s::date as date,
        ((coalesce(%(velocity)s * velocity_percentile, 0)
            + coalesce(%(reach)s * reach_percentile, 0)
            + coalesce(%(engagement)s * engagement_percentile, 0))
         / (%(velocity)s * num_nonnulls(velocity) + %(reach)s * num_nonnulls(reach)
            + %(engagement)s * num_nonnulls(engagement)))::real as score,
        velocity::real, reach::real, engagement::real,
        velocity_percentile::real, reach_percentile::real, engagement_percentile::real,
        null::real as outlier_multiple,
        size as group_size, group_tier, group_age, group_is_short, %(is_final)s as is_final
    from compared
"""

# The last has the columns of youtube_video_scores. The multiple is kept in content_figures.
TABLES = {
    "score_spans": _SPANS,
    "score_channels": _CHANNELS,
    "score_videos": _VIDEOS,
    "score_groups": _GROUPS,
    "score_results": _RESULTS,
}
