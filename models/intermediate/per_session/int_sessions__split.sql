-- The sessions whose spans and messages need merging: those that several files hold parts of, and
-- conversations, whose turns ingest gave an id each.

{{ config(materialized='table') }}

select
    parts.session_id as part_id,
    coalesce(min(parts.conversation_id), parts.session_id) as session_id
from {{ ref('stg_raw__sessions') }} as parts
group by parts.session_id
having count(*) > 1 or count(parts.conversation_id) > 0
