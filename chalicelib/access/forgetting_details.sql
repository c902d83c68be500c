-- Takes an erased profile's names out of what was sent with a change, such as a reason.
create or replace function forget_in_audit_details(p_pattern text) returns void language sql as $$
    update audit_entries set details = without_mentions(details, p_pattern)
    where details::text ~* p_pattern
$$;
