create or replace function store_instagram_posts(p_profile bigint, p_posts jsonb, p_now timestamptz)
returns void language plpgsql as $$
begin
    insert into instagram_posts as stored (
        social_profile_id, shortcode, published_at, kind, caption,
        like_count, comment_count, read_at, view_count, views_read_at)
    select p_profile, shortcode, published_at, kind, caption,
        like_count, comment_count, p_now, view_count,
        case when view_count is not null then p_now end
    from jsonb_to_recordset(p_posts) post (
        shortcode text, published_at timestamptz, kind post_kind, caption text,
        like_count bigint, comment_count bigint, view_count bigint)
    on conflict (social_profile_id, shortcode) do update set
        published_at = excluded.published_at,
        kind = excluded.kind,
        caption = coalesce(excluded.caption, stored.caption),
        like_count = excluded.like_count,
        comment_count = excluded.comment_count,
        read_at = excluded.read_at,
        removed_at = null,
        view_count = coalesce(excluded.view_count, stored.view_count),
        views_read_at = coalesce(excluded.views_read_at, stored.views_read_at)
    where stored.read_at <= excluded.read_at;
end $$;

-- Marks the stored posts that a reading at p_now passed over. Call it after storing that reading's
-- posts. Up to three of those may be pinned and old, so it vouches only back to its fourth oldest.
create or replace function mark_removed_instagram_posts(
    p_profile bigint, p_result jsonb, p_now timestamptz
) returns void language plpgsql as $$
begin
    update instagram_posts set removed_at = p_now
    where social_profile_id = p_profile and read_at < p_now and removed_at is null
      and published_at > case
        when p_result -> 'posts_stored' = p_result -> 'post_count' then '-infinity'
        else (select published_at from instagram_posts
              where social_profile_id = p_profile and read_at = p_now
              order by published_at offset 3 limit 1) end;
end $$;

-- Of a post that both profiles have, the one that was read later stays.
create or replace function move_instagram_posts(p_from bigint, p_into bigint)
returns void language sql as $$
    delete from instagram_posts loser using instagram_posts winner
    where loser.shortcode = winner.shortcode
      and loser.social_profile_id in (p_from, p_into) and winner.social_profile_id in (p_from, p_into)
      and (loser.read_at, loser.social_profile_id) < (winner.read_at, winner.social_profile_id);
    update instagram_posts set social_profile_id = p_into where social_profile_id = p_from;
$$;

-- A post's interactions are measured against the profile's followers.
create or replace function instagram_engagement(p_profile bigint)
returns table (engagement_rate double precision, typical_views double precision)
language sql stable as $$
    select
        100 * percentile_cont(0.5) within group (
            order by like_count::double precision + coalesce(comment_count, 0))
            / (select nullif(followers_count, 0)
                from latest_counts(p_profile, 'instagram', 'infinity')),
        percentile_cont(0.5) within group (order by view_count)
            filter (where kind = 'reel' and has_settled(published_at, views_read_at))
    from (
        select * from instagram_posts
        where social_profile_id = p_profile and like_count is not null and removed_at is null
          and has_settled(published_at, read_at)
        order by published_at desc, shortcode desc limit engagement_sample_size()
    ) posts
    having count(*) >= engagement_smallest_sample()
$$;
