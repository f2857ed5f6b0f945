-- How each session's path is made and scored. Its version covers that and the session's own.

{{ config(materialized='tracemart_table') }}

-- A match_key covers all that a score depends on but the path, the matcher's code too.
with refs as (
    select
        refs.*,
        md5(settings.code_fingerprint || refs.steps_json) as match_key
    from {{ ref('int_references') }} as refs
    cross join {{ ref('stg_raw__settings') }} as settings
),

-- A session without a reference is filtered like its run's others, so that their paths compare.
chosen as (
    select
        sessions.session_id,
        sessions.has_trace,
        sessions.task_id is not null as has_task,
        coalesce('#' || sessions.dataset || '#' || sessions.task_id, sessions.project)
            as peer_group,
        case when assigned.covers_model then assigned.reference_id end as reference_id,
        coalesce(assigned.reference_id, min(assigned.reference_id) over (partition by sessions.run))
            as filter_id
    from {{ ref('int_sessions') }} as sessions
    left join {{ ref('int_sessions__references') }} as assigned
        on sessions.session_id = assigned.session_id
),

rules as (
    select
        chosen.session_id,
        chosen.reference_id,
        refs.match_key,
        refs.target_tools,
        coalesce(
            filters.extract_types, {{ text_array(['SPAN', 'CHAIN', 'AGENT', 'LLM', 'TOOL']) }}
        ) as extract_types,
        coalesce(filters.retry_mode, 'keep') as retry_mode,
        coalesce(filters.uses_arguments, false) as uses_arguments,
        chosen.has_task,
        chosen.peer_group,
        logged.expected_actions is not null as has_expected_actions,
        coalesce(refs.path is not null and array_contains(refs.extract_types, 'TOOL'), false)
        and logged.expected_actions is null as follows_written_reference
    from chosen
    left join refs on chosen.reference_id = refs.reference_id
    left join refs as filters on chosen.filter_id = filters.reference_id
    inner join {{ ref('int_sessions__merged') }} as logged on chosen.session_id = logged.session_id
    where chosen.has_trace
),

-- Sessions that may be each other's peers must list their actions alike.
listed as (
    select
        *,
        not has_task or bool_or(follows_written_reference) over peers as lists_all_steps,
        has_task or bool_or(follows_written_reference and uses_arguments) over peers
            as lists_arguments,
        bool_or(follows_written_reference or has_expected_actions) over peers as lists_commands
    from rules
    window peers as (partition by peer_group)
),

hints as (
    select {{ fingerprint('tool || cast(is_read_only as string)') }} as digest
    from {{ ref('int_tools__hints') }}
)

select
    listed.*,
    md5(concat_ws(
        '|', sessions.version, listed.reference_id, listed.match_key, to_json(listed.target_tools),
        to_json(listed.extract_types), listed.retry_mode, cast(listed.uses_arguments as string),
        cast(listed.follows_written_reference as string), cast(listed.lists_all_steps as string),
        cast(listed.lists_arguments as string), cast(listed.lists_commands as string), hints.digest
    )) as version
from listed
cross join hints
inner join {{ ref('int_sessions__versions') }} as sessions
    on listed.session_id = sessions.session_id
