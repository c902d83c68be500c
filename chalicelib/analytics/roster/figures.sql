-- A profile's figures as of now. Rows show these, and roster_figures copies them.
-- Growth that ends before p_recent_from is unknown, since it would pass for today's.
create or replace function current_figures(
    p_profile bigint, p_platform platform, p_recent_from date, p_percent_from bigint
) returns table (
    reading_date date, followers_count bigint, following_count bigint, post_count bigint,
    video_count bigint, view_count bigint, followers_date date, views_date date,
    engagement_rate double precision, typical_views numeric,
    followers_growth_7d float8, followers_growth_7d_percent float8,
    growth_7d_estimated boolean, growth_7d_within_rounding boolean,
    followers_growth_30d float8, followers_growth_30d_percent float8,
    growth_30d_estimated boolean, growth_30d_within_rounding boolean
) language sql stable as $$
    select newest.*, engagement.*,
        week.change, week.percent, week.estimated, week.within_rounding,
        month.change, month.percent, month.estimated, month.within_rounding
    from (select) always
    left join latest_counts(p_profile, p_platform, 'infinity') newest on true
    left join (select * from profile_engagement(p_platform, p_profile) limit 1) engagement on true
    left join lateral (
        select * from explained_growth(
            p_profile, p_platform, 'followers_count', followers_date, 7, p_percent_from)
        where followers_date >= p_recent_from offset 0) week on true
    left join lateral (
        select * from explained_growth(
            p_profile, p_platform, 'followers_count', followers_date, 30, p_percent_from)
        where followers_date >= p_recent_from offset 0) month on true
$$;

-- The two letters of the country that the platform gives for a profile.
create or replace function profile_country(p_data jsonb) returns text language sql immutable as $$
    select upper(nullif(p_data ->> 'country', ''))
$$;

-- Text as a search compares it: in lower case and without accents. The extension unaccent would do
-- this, but not every Postgres has it. Some letters have no accent to take off, and are replaced.
create or replace function plain_text(p_text text) returns text language sql immutable as $$
    select replace(replace(replace(replace(
        translate(
            lower(regexp_replace(normalize(p_text, nfkd),
                '[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\ufe0f]', '', 'g') collate "default"),
            'ØøŁłĐđÐðĦħıςÆŒÞẞ’', 'oollddddhhiσæœþß'''),
        'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe'), 'þ', 'th')
$$;
