-- Withdraws the stored output of the commands that printed an erased profile, and takes its names
-- out of the options and errors of those that have started.
create or replace function forget_in_command_output(p_pattern text) returns void language sql as $$
    update command_requests set output = 'This output was withdrawn when a profile was erased.'
    where output ~* p_pattern;
    update command_requests set
        options = without_mentions(options, p_pattern),
        error = regexp_replace(error, p_pattern, '(erased)', 'gi')
    where started_at is not null and (options::text ~* p_pattern or error ~* p_pattern);
$$;
