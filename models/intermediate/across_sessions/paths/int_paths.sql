-- Each session's path: the spans of the kinds that its reference asks for, in order.

{% set rules = changed(ref('int_paths__versions'), 'int_paths__status') %}
{% set is_in_path = "array_contains(rules.extract_types, spans.kind) and not spans.repeats_parent"
    ~ " and not (rules.retry_mode = 'collapse' and spans.is_superseded)" %}

with steps as (
    select
        spans.session_id,
        {{ collect("spans.kind || ': ' || spans.name", 'spans.position') }} as steps,
        {{ collect('spans.span_id', 'spans.position') }} as span_ids
    from {{ ref('int_spans') }} as spans
    inner join {{ rules }} as rules on spans.session_id = rules.session_id
    where {{ is_in_path }}
    group by spans.session_id
),

-- Matching only asks whether arguments are equal, so long ones can go by their digests.
shortened as (
    select
        spans.session_id,
        spans.position,
        case
            when length(spans.arguments) > 500 then shorten_arguments(spans.arguments)
            else spans.arguments
        end as arguments
    from {{ ref('int_spans') }} as spans
    inner join {{ rules }} as rules on spans.session_id = rules.session_id
    where rules.uses_arguments and {{ is_in_path }}
),

compared as (
    select
        session_id,
        {{ collect("coalesce(arguments, '')", 'position') }} as arguments
    from shortened
    group by session_id
),

-- A trace with none of the wanted kinds has an empty path, which is still a path.
paths as (
    select
        rules.session_id,
        rules.reference_id,
        rules.match_key,
        coalesce(steps.steps, {{ text_array([]) }}) as steps,
        steps.span_ids,
        coalesce(compared.arguments, {{ text_array([]) }}) as arguments
    from {{ rules }} as rules
    left join steps on rules.session_id = steps.session_id
    left join compared on rules.session_id = compared.session_id
),

identified as (
    select
        *,
        md5(to_json(steps)) as path_id
    from paths
)

select
    session_id,
    steps,
    span_ids,
    arguments,
    path_id,
    reference_id,
    md5(match_key || path_id || to_json(arguments)) as match_id
from identified
