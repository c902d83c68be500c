-- p_posts is null, or an array of posts with distinct shortcodes. p_linked_handle and p_limits are
-- those of judge_result.
-- The setting keeps plans that were cached while the tables were small on their indexes.
create or replace function complete_instagram_job(
    p_client uuid, p_job uuid, p_handle text, p_result jsonb, p_now timestamptz, p_posts jsonb,
    p_linked_handle text, p_limits jsonb
) returns text language plpgsql set enable_seqscan = off set jit = off as $$
declare
    v_outcome text := complete_job(p_client, p_job, p_handle, p_result, p_now);
    v_verdict record;
    v_profile bigint;
begin
    if v_outcome <> 'completed' then
        return v_outcome;
    end if;
    v_verdict := judge_result('instagram', p_handle, p_result, p_linked_handle, p_limits, p_now);
    if v_verdict.doubt is not null or v_verdict.has_held then
        v_profile := weigh_result(p_job, p_posts, p_linked_handle, p_limits, p_now);
    else
        v_profile := store_result('instagram', p_handle, p_client, p_result, p_now);
    end if;
    if v_profile is not null and p_posts is not null then
        perform store_instagram_posts(v_profile, p_posts, p_now);
    end if;
    -- A post that was skipped as malformed may be any of the stored ones.
    if v_profile is not null and p_result -> 'posts_skipped' = '0'
        and p_result -> 'is_private' = 'false' then
        perform mark_removed_instagram_posts(v_profile, p_result, p_now);
    end if;
    return v_outcome;
end $$;
