-- Enters up to p_wanted calls in the ledger, and returns how many may be made and whether only the
-- minute's limit held back the rest. The row lock makes concurrent workers take turns.
create or replace function spend_quota(
    p_project text, p_bucket quota_bucket, p_day date, p_wanted integer, p_ceiling integer,
    p_per_minute integer, p_now timestamptz, out granted integer, out day_has_more boolean
) language plpgsql as $$
declare
    v_row youtube_quota_days;
    v_minute timestamptz := date_trunc('minute', p_now, 'UTC');
begin
    insert into youtube_quota_days (project, bucket, day) values (p_project, p_bucket, p_day)
    on conflict do nothing;
    select * into v_row from youtube_quota_days
    where project = p_project and bucket = p_bucket and day = p_day for update;
    -- A caller whose clock is behind counts towards the newer minute.
    if v_row.minute is null or v_row.minute < v_minute then
        v_row.minute := v_minute;
        v_row.used_in_minute := 0;
    end if;
    day_has_more := (v_row.exhausted_until > p_now) is not true and v_row.used < p_ceiling;
    granted := case when day_has_more then greatest(0, least(
        p_wanted, p_ceiling - v_row.used, p_per_minute - v_row.used_in_minute)) else 0 end;
    if granted > 0 then
        update youtube_quota_days
        set used = used + granted, minute = v_row.minute,
            used_in_minute = v_row.used_in_minute + granted
        where project = p_project and bucket = p_bucket and day = p_day;
        insert into google_api_quota_usages as usage
        values (p_project, p_bucket, date_trunc('hour', p_now, 'UTC'), granted)
        on conflict (hour, project, bucket) do update set units = usage.units + excluded.units;
    end if;
end $$;
