-- The guard chain: token, expiry, revocation, ability, address, rate limit, usage. Admins may read.
-- `refusal` is null if the request may go on. `remaining` is null unless the limit counted it.
-- `held_back` tells that the client is suspended or paused, which only matters for leasing.
create or replace function admit_request(
    p_token_id bigint, p_hash text, p_ability text, p_address inet, p_limit integer,
    p_now timestamptz,
    out refusal text, out remaining integer, out retry_after integer,
    out token_id bigint, out client_id uuid, out held_back boolean
) language plpgsql as $$
declare
    v_requests integer;
    v_window_ends_at timestamptz;
begin
    select t.id, t.collector_client_id, case
        when t.id <> p_token_id then 'unauthenticated'
        when token_state(t, p_now) <> 'active' then 'token_' || token_state(t, p_now)
        when p_ability <> all(t.abilities) and (p_ability <> 'read' or 'admin' <> all(t.abilities))
            then 'ability_missing'
        when t.allowed_ips is not null and (p_address <<= any(t.allowed_ips)) is not true
            then 'address_not_allowed'
    end
    into token_id, client_id, refusal
    from personal_access_tokens t where t.token = p_hash;
    if not found then
        refusal := 'unauthenticated';
    end if;
    if refusal is not null then
        return;
    end if;

    if client_id is not null then
        update collector_clients c set
            last_seen_at = p_now,
            window_requests = case when c.window_ends_at > p_now
                then c.window_requests + 1 else 1 end,
            window_ends_at = case when c.window_ends_at > p_now
                then c.window_ends_at else p_now + interval '1 minute' end
        where c.id = client_id
        returning c.window_requests, c.window_ends_at, coalesce(c.suspended_at, c.paused_at) notnull
        into v_requests, v_window_ends_at, held_back;
        remaining := greatest(p_limit - v_requests, 0);
        if v_requests > p_limit then
            refusal := 'rate_limit_exceeded';
            retry_after := least(ceil(extract(epoch from v_window_ends_at - p_now)), 60);
            return;
        end if;
    end if;

    insert into api_token_usage_logs as usage (token_id, hour, request_count)
    values (admit_request.token_id, date_bin('1 hour', p_now, 'epoch'), 1)
    on conflict on constraint api_token_usage_logs_pkey
    do update set request_count = usage.request_count + 1;
end $$;
