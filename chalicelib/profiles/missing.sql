-- Counts a day on which the platform did not know the profile, and marks the profile missing
-- from the p_missing_after'th such day on. A reading resets the three columns.
create or replace function count_not_found(
    p_profile bigint, p_missing_after integer, p_now timestamptz
) returns void language plpgsql as $$
declare
    v_today date := (p_now at time zone 'UTC')::date;
begin
    update social_profiles set
        not_found_days = not_found_days + 1,
        last_not_found_on = v_today,
        missing_since = coalesce(
            missing_since, case when not_found_days + 1 >= p_missing_after then p_now end)
    where id = p_profile and last_not_found_on is distinct from v_today;
end $$;
