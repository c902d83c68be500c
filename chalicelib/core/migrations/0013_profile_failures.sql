-- When the profile's last job that failed for good, other than by a rate limit, was queued.
alter table social_profiles add failed_job_at timestamptz;

-- Whether the failure speaks of the profile, and so says nothing about the collector.
alter table collector_failures add is_about_profile boolean not null default false;
update collector_failures set is_about_profile = true where error_code = 'not_found';
