-- Why an import may not watch this profile, or null.
create or replace function import_refusal(profile social_profiles) returns text
language sql immutable as $$
    select case when profile.blocked_at is not null then 'blocked'
        when profile.sanitized_at is not null then 'sanitized' end
$$;

create or replace function resume_tracking(p_profiles bigint[]) returns void
language plpgsql as $$
begin
    update social_profiles profile set tracking_enabled = true
    where id = any(p_profiles) and not tracking_enabled and is_visible(profile);
end $$;

create or replace function add_watchers(p_workspace bigint, p_profiles bigint[], p_now timestamptz)
returns void language plpgsql as $$
begin
    insert into watchers (workspace_id, social_profile_id, created_at)
    select p_workspace, unnest(p_profiles), p_now on conflict do nothing;
end $$;
