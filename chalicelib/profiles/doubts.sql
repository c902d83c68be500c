-- Whether a collector's result can be believed. p_limits holds the `doubt_` settings by name.

-- The newest accepted follower count. There is no row if there is none.
create or replace function last_followers(p_profile bigint)
returns table (followers bigint, read_on date) language sql stable as $$
    select followers_count, date from social_profile_daily_metrics
    where social_profile_id = p_profile and followers_count is not null order by date desc limit 1
$$;

-- Whether p_new lies within the relative limits around p_old. After a gap of more than a week
-- they widen with the gap's square root, so that even a year does not excuse any count at all.
create or replace function counts_agree(p_old bigint, p_new bigint, p_days integer, p_limits jsonb)
returns boolean language sql immutable as $$
    select p_new::float8 between
        p_old * (1 - (p_limits -> 'doubt_fall_share')::float8)
            ^ sqrt(least(greatest(p_days, 7), 700)::float8 / 7)
        and p_old * (1 + (p_limits -> 'doubt_rise_share')::float8)
            ^ sqrt(least(greatest(p_days, 7), 700)::float8 / 7)
$$;

-- 'zero', 'jump', or null if the change is plausible or there is no earlier count.
create or replace function doubt_about_change(
    p_old bigint, p_new bigint, p_days integer, p_limits jsonb
) returns reading_doubt language plpgsql immutable as $$
begin
    if p_new = 0 and p_old >= (p_limits -> 'doubt_zero_from')::bigint then
        return 'zero';
    elsif abs(p_new - p_old) > (p_limits -> 'doubt_smallest_change')::bigint then
        return case when not counts_agree(p_old, p_new, p_days, p_limits) then 'jump' end;
    end if;
    return null;
end $$;

-- For a result whose id is not the profile's: 'stranger', 'renamed', or null if the id is simply
-- new. p_count_doubt is the doubt about the count, against this profile's own history.
create or replace function doubt_about_id(
    profile social_profiles, p_platform platform, p_result jsonb, p_count_doubt reading_doubt,
    p_limits jsonb, p_today date
) returns reading_doubt language plpgsql stable as $$
declare
    v_owner bigint := profile_id_by_account(p_platform, p_result ->> 'external_id');
begin
    if profile.external_id is not null or v_owner is not null and p_count_doubt is not null then
        return 'stranger';
    end if;
    -- A count that continues this profile's history, and not that of the id's owner, shows two
    -- accounts. One of the two ids is wrong, and joining them would mix their histories.
    if v_owner is null or exists (
        select from last_followers(profile.id) own, last_followers(v_owner) owner
        where doubt_about_change(
            owner.followers, (p_result ->> 'followers_count')::bigint, p_today - owner.read_on,
            p_limits) is not null
    ) then
        return null;
    end if;
    return 'renamed';
end $$;

-- `doubt` is null for a result that can be stored at once. p_linked_handle is the handle in its
-- link, if that is another one. This runs for every result, so an ordinary one costs one query.
create or replace function judge_result(
    p_platform platform, p_handle text, p_result jsonb, p_linked_handle text, p_limits jsonb,
    p_now timestamptz, out doubt reading_doubt, out has_held boolean
) language plpgsql stable as $$
declare
    v_count bigint := p_result ->> 'followers_count';
    v_today date := p_now at time zone 'UTC';
    v_known record;
    v_profile social_profiles;
begin
    select id, external_id, followers, read_on, exists (
        select from set_aside_readings
        where social_profile_id = p.id and state = 'held' and collector_client_id is not null
    ) as has_held
    into v_known from social_profiles p left join last_followers(p.id) on true
    where coalesce(handle, external_id, '') = p_handle and platform = p_platform;
    has_held := v_known.has_held;

    if p_linked_handle is not null or v_count > (p_limits -> 'doubt_most_followers')::bigint then
        doubt := case when p_linked_handle is null then 'impossible' else 'other_link' end;
        return;
    end if;
    doubt := doubt_about_change(v_known.followers, v_count, v_today - v_known.read_on, p_limits);
    if (p_result ->> 'external_id' = v_known.external_id)
        or doubt is null and p_result ->> 'external_id' is null then
        return;
    end if;

    select * into v_profile from social_profiles where id = v_known.id;
    if p_result ->> 'external_id' is not null then
        doubt := coalesce(
            doubt_about_id(v_profile, p_platform, p_result, doubt, p_limits, v_today), doubt);
    end if;
    -- With no ids to compare, any number of collectors would agree on a stranger's count.
    if doubt in ('zero', 'jump') and (v_profile.missing_since is not null or exists (
        select from set_aside_readings held
        where social_profile_id = v_profile.id and state = 'held' and held.doubt = 'stranger'
    )) then
        doubt := 'returned';
    end if;
end $$;

-- The sentence that admins read beside a held result.
create or replace function reason_for_doubt(
    p_doubt reading_doubt, p_profile bigint, p_result jsonb, p_linked_handle text
) returns text language sql stable as $$
    select case p_doubt
        when 'other_link' then format('The result links to @%s.', p_linked_handle)
        when 'impossible' then 'No account has this many followers.'
        when 'renamed' then format('The account''s id is that of %s, so it may have been renamed.', (
            select coalesce('@' || coalesce(handle, lost_handle), 'an erased profile')
            from social_profiles
            where id = profile_id_by_account(p.platform, p_result ->> 'external_id')))
        when 'stranger' then format(
            'The handle now shows the account with the id %s, which is not this profile.',
            p_result ->> 'external_id')
        when 'returned' then change || ' Another account may have taken the handle.'
        else change end
    from social_profiles p left join last_followers(p.id) on true, format(
        'Followers went from %s on %s to %s.', to_char(followers, 'FM9,999,999,999,999,999,990'),
        read_on, to_char((p_result ->> 'followers_count')::bigint, 'FM9,999,999,999,999,999,990')
    ) change
    where p.id = p_profile
$$;
