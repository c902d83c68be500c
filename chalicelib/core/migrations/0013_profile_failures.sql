-- When a job for the profile last failed for good, other than by a rate limit.
alter table social_profiles add last_failed_at timestamptz;

-- Whether the failure speaks of the profile, and so says nothing about the collector.
alter table collector_failures add is_about_profile boolean not null default false;
update collector_failures set is_about_profile = true where error_code = 'not_found';
