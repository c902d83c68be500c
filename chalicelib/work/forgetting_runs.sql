-- Takes an erased profile's names out of the announcements that wait to be sent.
create or replace function forget_in_notices(p_pattern text) returns void language sql as $$
    update alert_notices set
        subject = regexp_replace(subject, p_pattern, '(erased)', 'gi'),
        body = regexp_replace(body, p_pattern, '(erased)', 'gi')
    where subject ~* p_pattern or body ~* p_pattern
$$;

-- An object of options, with "(erased)" for each value that matches.
create or replace function without_mentions(p_options jsonb, p_pattern text) returns jsonb
language sql immutable as $$
    select p_options || coalesce(jsonb_object_agg(key, '(erased)'::text), '{}')
    from jsonb_each_text(p_options) where value ~* p_pattern
$$;

-- A run that may still go on keeps its options, since a handle can be an ordinary word.
create or replace function forget_in_runs(p_pattern text) returns void language sql as $$
    update command_runs set
        options = without_mentions(options, p_pattern),
        error = regexp_replace(error, p_pattern, '(erased)', 'gi')
    where (outcome = 'succeeded' or outcome = 'failed' and cursor is null)
      and (options <> '{}' and options::text ~* p_pattern or error ~* p_pattern)
$$;
