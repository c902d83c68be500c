-- A second opinion is a job that asks again what the job `second_opinion_on` answered. Until
-- `doubted_until` it is kept from the collectors that have already given an answer.
alter table collector_jobs
    add second_opinion_on uuid, add doubted_clients uuid[], add doubted_until timestamptz;
