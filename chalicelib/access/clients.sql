-- 'active', 'expired' or 'revoked'. Only an active token is valid.
create or replace function token_state(token personal_access_tokens, p_now timestamptz)
returns text language sql immutable as $$
    select case when token.revoked_at is not null then 'revoked'
        when token.expires_at <= p_now then 'expired' else 'active' end
$$;

-- Whether the client can work: it has a valid token, or is a built-in reader that is switched on.
create or replace function is_active_client(p_client uuid, p_now timestamptz)
returns boolean language sql stable as $$
    select exists (select from collector_clients where id = p_client and is_built_in)
        or exists (
            select from personal_access_tokens t
            where collector_client_id = p_client and token_state(t, p_now) = 'active')
$$;
