-- Each session that a harness may have run again, with the latest attempt at the same trial.

select
    session_id as trial_id,
    content_digest = first_value(content_digest) over same_trial as is_copy,
    first_value(session_id) over same_trial as original_id
from {{ ref('stg_raw__sessions') }}
where retry_key is not null
window same_trial as (
    partition by {{ first_match('path', '^(.*/)') }}, retry_key
    order by started_at desc nulls last, path desc, line desc nulls last, session_id asc
)
