create or replace function count_websub_failure(p_profile bigint, p_error text, p_now timestamptz)
returns void language sql as $$
    update youtube_websub_subscriptions
    set renewal_failures = renewal_failures + 1, last_failed_at = p_now, last_error = p_error
    where social_profile_id = p_profile
$$;

-- Whether the hub has accepted a request to subscribe, and has yet to verify it.
create or replace function awaits_hub(subscription youtube_websub_subscriptions) returns boolean
language sql immutable as $$
    select subscription.pending_mode = 'subscribe' and subscription.last_error is null
$$;
