-- The rows of answers files, less those of a file's copies within its run.

{{ config(materialized='tracemart_view') }}

select * from {{ ref('int_answers__rows') }}
where answer_id not in (
    select uncounted.trial_id from {{ ref('int_trials__uncounted') }} as uncounted
)
