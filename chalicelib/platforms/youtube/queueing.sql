-- See `Reads.standing` in platforms/interface.py.
create or replace function youtube_standing(p_day_start timestamptz) returns table (
    profile social_profiles, read_daily boolean, tried boolean, planned boolean, ended boolean,
    cancelled boolean
) language sql stable as $$
    select p, p.pro_enabled, today.date is not null, today.date is not null,
        today.outcome <> 'queued', false
    from social_profiles p left join youtube_channel_updates today
        on today.social_profile_id = p.id and today.date = (p_day_start at time zone 'UTC')::date
    where p.platform = 'youtube' and p.external_id is not null
$$;
