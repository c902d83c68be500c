-- Takes an erased profile's names out of the alerts.
create or replace function forget_in_alerts(p_pattern text) returns void language sql as $$
    update alerts set message = regexp_replace(message, p_pattern, '(erased)', 'gi')
    where message ~* p_pattern
$$;
