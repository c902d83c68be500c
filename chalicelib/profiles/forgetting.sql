-- The set-aside readings, of any profile, whose result describes this account. p_pattern matches
-- the account's links.
create or replace function set_aside_readings_about(
    p_platform platform, p_external_id text, p_pattern text
) returns setof set_aside_readings language sql stable as $$
    select reading.* from set_aside_readings reading
    join social_profiles profile on profile.id = reading.social_profile_id
    where profile.platform = p_platform
      and (result ->> 'external_id' = p_external_id or result ->> 'canonical_url' ~* p_pattern)
$$;

create or replace function forget_set_aside_readings(
    p_platform platform, p_external_id text, p_pattern text
) returns void language sql as $$
    delete from set_aside_readings
    where id in (select id from set_aside_readings_about(p_platform, p_external_id, p_pattern))
$$;
