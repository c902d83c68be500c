-- See `Reads.standing` in platforms/interface.py.
create or replace function instagram_standing(p_day_start timestamptz) returns table (
    profile social_profiles, read_daily boolean, tried boolean, planned boolean, ended boolean,
    cancelled boolean
) language sql stable as $$
    select p, false, today.handle is not null, today.planned, today.ended, today.cancelled
    from social_profiles p left join (
        select handle, bool_or(job_type = 'daily_scrape') as planned,
            bool_and(finished_at is not null) filter (where job_type <> 'bonus_scrape') as ended,
            bool_and(status = 'cancelled') filter (where job_type <> 'bonus_scrape') as cancelled
        from collector_jobs
        where source = 'instagram' and (finished_at is null or finished_at >= p_day_start)
        group by handle) today on today.handle = p.handle
    where p.platform = 'instagram'
$$;

-- The handles whose duty jobs have ended since yesterday. A handle is tried once a day. After a
-- rate limit it may go again once it has waited, but only p_requeues times a day. A 404 phrase
-- may be about a part of the page, so a job that only such a phrase ended goes once more.
create or replace function instagram_recent_ends(
    p_day_start timestamptz, p_waited_since timestamptz, p_requeues integer
) returns table (handle text, ended_at timestamptz, rate_limited boolean, may_go_again boolean)
language sql stable as $$
    select handle, ended_at, rate_limited,
        case when rate_limited then ended_at <= p_waited_since and limits_today <= p_requeues
            else ended_at < p_day_start or only_a_phrase_today end
    from (
        select handle, max(finished_at) as ended_at,
            (array_agg(error_code order by finished_at desc, position desc))[1]
                is not distinct from 'rate_limited' as rate_limited,
            count(*) filter (where error_code = 'rate_limited' and finished_at >= p_day_start)
                as limits_today,
            count(*) filter (where finished_at >= p_day_start) = 1 and bool_or(
                finished_at >= p_day_start and status = 'failed'
                and error_code not in ('not_found', 'rate_limited', 'attempts_exhausted'))
                as only_a_phrase_today
        from collector_jobs
        where source = 'instagram' and job_type <> 'bonus_scrape'
          and finished_at >= p_day_start - interval '24 hours'
        group by handle) recent
$$;
