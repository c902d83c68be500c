create or replace function ensure_video_reading_months(p_from date, p_to date)
returns void language sql as $$
    select ensure_month_partitions('youtube_video_daily_metrics', p_from, p_to)
$$;
