create or replace function has_active_token(p_client uuid, p_now timestamptz)
returns boolean language sql stable as $$
    select exists (
        select from personal_access_tokens
        where collector_client_id = p_client and revoked_at is null
          and (expires_at is null or expires_at > p_now))
$$;
