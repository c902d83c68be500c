-- Takes an erased account out of the finished jobs. They stay, as they count for the collectors'
-- health. p_pattern matches the account's links and @handles in any text.
create or replace function forget_jobs(
    p_platform platform, p_handles text[], p_external_id text, p_pattern text
) returns void language plpgsql as $$
begin
    with forgotten as (
        update collector_jobs set handle = '(erased)', payload = '{}', result = null,
            error_message = case when status = 'cancelled' then error_message end
        where source = p_platform and handle = any(p_handles) and finished_at is not null
        returning id
    )
    update collector_failures set error_message = null where job_id in (select id from forgotten);

    -- A collector may have sent this account as another job's result. Such a result was held.
    update collector_jobs set result = null where id = any(array(
        select job_id from set_aside_readings_about(p_platform, p_external_id, p_pattern)));
end $$;
