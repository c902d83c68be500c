-- Takes an erased profile's names out of the audit log. Who did what, and when, stays.
create or replace function forget_in_audit_log(p_profile bigint, p_pattern text)
returns void language sql as $$
    update audit_entries set
        outcome = regexp_replace(outcome, p_pattern, '(erased)', 'gi'),
        details = case when target = p_profile::text then details - 'handle' else details end
    where outcome ~* p_pattern
$$;
