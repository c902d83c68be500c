-- A copy of what the roster is sorted, filtered and searched by. An index on these in their own
-- tables would slow down every reading. No foreign key, so that copying locks no profile.
create table roster_figures (
    social_profile_id bigint primary key,
    followers_count double precision,
    followers_growth_7d double precision,
    followers_growth_7d_percent double precision,
    followers_growth_30d double precision,
    followers_growth_30d_percent double precision,
    engagement_rate double precision,
    typical_views double precision,
    -- The day from which the growth is too old to show. Null if there is none.
    growth_ends_on date,
    is_private boolean,
    is_verified boolean,
    country text collate "C",
    -- These three are in lower case and without accents. The last has every workspace's names.
    plain_handle text collate "C",
    plain_title text collate "C",
    plain_creators text collate "C"
);

create index roster_figures_growth_end on roster_figures (growth_ends_on);
create index roster_figures_country on roster_figures (country) where country is not null;
create index roster_figures_private on roster_figures (social_profile_id) where is_private;
create index roster_figures_verified on roster_figures (social_profile_id) where is_verified;

-- An unknown figure comes last in both directions, so each direction has its own index.
create index roster_figures_followers_rising
    on roster_figures (coalesce(followers_count, 'infinity'), social_profile_id);
create index roster_figures_followers_falling
    on roster_figures (coalesce(followers_count, '-infinity'), social_profile_id);
create index roster_figures_week_rising
    on roster_figures (coalesce(followers_growth_7d, 'infinity'), social_profile_id);
create index roster_figures_week_falling
    on roster_figures (coalesce(followers_growth_7d, '-infinity'), social_profile_id);
create index roster_figures_week_percent_rising
    on roster_figures (coalesce(followers_growth_7d_percent, 'infinity'), social_profile_id);
create index roster_figures_week_percent_falling
    on roster_figures (coalesce(followers_growth_7d_percent, '-infinity'), social_profile_id);
create index roster_figures_month_rising
    on roster_figures (coalesce(followers_growth_30d, 'infinity'), social_profile_id);
create index roster_figures_month_falling
    on roster_figures (coalesce(followers_growth_30d, '-infinity'), social_profile_id);
create index roster_figures_month_percent_rising
    on roster_figures (coalesce(followers_growth_30d_percent, 'infinity'), social_profile_id);
create index roster_figures_month_percent_falling
    on roster_figures (coalesce(followers_growth_30d_percent, '-infinity'), social_profile_id);
create index roster_figures_engagement_rising
    on roster_figures (coalesce(engagement_rate, 'infinity'), social_profile_id);
create index roster_figures_engagement_falling
    on roster_figures (coalesce(engagement_rate, '-infinity'), social_profile_id);
create index roster_figures_views_rising
    on roster_figures (coalesce(typical_views, 'infinity'), social_profile_id);
create index roster_figures_views_falling
    on roster_figures (coalesce(typical_views, '-infinity'), social_profile_id);

-- The profiles whose copy is out of date. No key, so that noting one never waits for a lock.
create table roster_changes (social_profile_id bigint not null);

-- The settings that the copy was made with. While there is no row, nothing has been copied.
create table roster_basis (basis text primary key);
