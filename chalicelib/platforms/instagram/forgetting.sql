create or replace function forget_instagram_handles(p_handles text[]) returns void
language sql as $$
    delete from instagram_api_unseen where handle = any(p_handles)
$$;
