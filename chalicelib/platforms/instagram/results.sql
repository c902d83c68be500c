-- p_posts is null, or an array of posts with distinct shortcodes.
-- The setting keeps plans that were cached while the tables were small on their indexes.
create or replace function complete_instagram_job(
    p_client uuid, p_job uuid, p_handle text, p_result jsonb, p_now timestamptz,
    p_posts jsonb default null
) returns text language plpgsql set enable_seqscan = off as $$
declare
    v_outcome text := complete_job(p_client, p_job, p_handle, p_result, p_now);
    v_profile bigint;
begin
    if v_outcome = 'completed' then
        v_profile := store_result('instagram', p_handle, p_client, p_result, p_now);
    end if;
    if v_profile is not null and p_posts is not null then
        perform store_instagram_posts(v_profile, p_posts, p_now);
    end if;
    return v_outcome;
end $$;
