-- What generic code needs done to the posts that a platform's collectors send.

create or replace function store_posts(
    p_platform platform, p_profile bigint, p_posts jsonb, p_read_at timestamptz
) returns void language plpgsql as $$
begin
    if p_platform = 'instagram' and p_posts is not null then
        perform store_instagram_posts(p_profile, p_posts, p_read_at);
    end if;
end $$;

create or replace function move_posts(p_platform platform, p_from bigint, p_into bigint)
returns void language plpgsql as $$
begin
    if p_platform = 'instagram' then
        perform move_instagram_posts(p_from, p_into);
    end if;
end $$;
