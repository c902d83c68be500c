-- Ends the open import items that name an erased profile, and takes its name out of all of them.
-- Returns their creators.
create or replace function forget_import_items(
    p_platform platform, p_references text[], p_profile bigint, p_now timestamptz
) returns setof bigint language plpgsql as $$
begin
    perform settle_import_items(
        p_platform, (select jsonb_object_agg(reference, p_profile) from unnest(p_references) reference),
        'sanitized', null, p_now);
    return query update import_items set reference = 'an erased profile', error_message = null
    where platform = p_platform and reference = any(p_references) returning creator_id;
end $$;
