-- The jobs of a handle that a profile leaves.

-- Locks a profile in the usual order, which is its open job first.
create or replace function lock_profile_and_job(p_profile bigint) returns void language sql as $$
    select from collector_jobs job join social_profiles p
        on job.handle = p.handle and job.source = p.platform
    where p.id = p_profile and finished_at is null for update of job;
    select from social_profiles where id = p_profile for no key update;
$$;

-- Its result would create a second profile under the old handle. A job that is locked is being
-- answered right now, and waiting for it with a profile locked could deadlock. One that an import
-- waits for stays too.
create or replace function cancel_job_of_old_handle(
    p_source platform, p_handle text, p_now timestamptz
) returns void language sql as $$
    update collector_jobs set status = 'cancelled', finished_at = p_now, lease_expires_at = null,
        error_code = 'cancelled', error_message = 'The profile no longer has this handle.'
    where id = (
        select id from collector_jobs
        where source = p_source and handle = p_handle and finished_at is null and not awaited
        for update skip locked)
$$;

-- Results are part of a profile's history, and an erasure finds them by the handle.
create or replace function move_job_results(p_source platform, p_old text, p_new text)
returns void language sql as $$
    update collector_jobs set handle = p_new
    where source = p_source and handle = p_old and status = 'completed'
$$;

create or replace function forget_job_results(p_source platform, p_handle text)
returns void language sql as $$
    update collector_jobs set result = null
    where source = p_source and handle = p_handle and result is not null
$$;
