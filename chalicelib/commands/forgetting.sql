-- Withdraws the stored output of the commands that printed an erased profile.
create or replace function forget_in_command_output(p_pattern text) returns void language sql as $$
    update command_requests set output = 'This output was withdrawn when a profile was erased.'
    where output ~* p_pattern
$$;
