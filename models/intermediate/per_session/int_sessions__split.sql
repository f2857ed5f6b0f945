-- The sessions whose spans and messages need merging: those that several files hold parts of,
-- conversations, whose turns ingest gave an id each, and forks, which lose the calls they repeat.

{{ config(materialized='tracemart_table') }}

select
    parts.session_id as part_id,
    coalesce(min(parts.conversation_id), parts.session_id) as session_id
from {{ ref('stg_raw__sessions') }} as parts
group by parts.session_id
having
    count(*) > 1 or count(parts.conversation_id) > 0
    or parts.session_id in (select forks.session_id from {{ ref('int_spans__replayed') }} as forks)
