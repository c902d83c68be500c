-- Set when a later reading no longer showed the post, which was deleted or archived.
alter table instagram_posts add removed_at timestamptz;
