-- The attributes that make slices in each run. Every slice weakens the correction for the others,
-- so an attribute that is no category makes none, unless the setting comparisons.slices names it.

{# Each is the end of a name, in lower case and with a space before each word. #}
{% set name_endings = [
    'ground ?truth|exact ?match(es)?|similarity( ?score)?|contains ?answer|gaia ?correct',
    '(is)?correct|correctness|success(ful)?|succeeded|pass(ed)?|failed|(re)?solved|verdict',
    'outcome|miss reason',
    'notes?|comments?|remarks?|feedback|rationale|critique',
    'ids?|uuid|guid|hash|sha|commit|digest|checksum',
    '(file)?path|dir|directory|file ?name|url|uri',
    'time|timestamp|date|datetime|[a-z]+ed at|duration|latency|elapsed',
] %}
{# Each is the whole of a value, in lower case. #}
{% set value_forms = [
    '.{80,}|([^ ]+ +){7,}[^ ]+|([^ ]+ +){2,}[^ ]+[.!?]|.+[。！？]',
    '(.*[^0-9a-z])?[0-9a-f]{8}(-[0-9a-f]{4}){3}.*|([a-z]+[-_])?[0-9a-f]{12,}',
    '([a-z][a-z0-9+]*://|www[.]|[.~]{0,2}/[^ /]+/|[.~]{1,2}/|[a-z]:[\\\\/]).*',
    '[^ ]*[/\\\\][^ ]*[.][a-z][a-z0-9]{0,3}',
    '.+[.](jsonl?|[ct]sv|txt|md|log|ya?ml|xlsx?|docx?|pptx?|pdf|png|jpe?g|mp[34]|wav|zip|py)',
    '[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}([t _].*)?|[0-9]{1,2}[/.][0-9]{1,2}[/.][0-9]{4}( .*)?',
    '[0-9]{1,2}:[0-9]{2}(:[0-9.]+)?( ?[ap]m)?|[0-9.]+ ?(ms|s|(sec|second|min|minute|hour)s?)',
    '-?[0-9]+[.][0-9]{4,}',
] %}
{% set verdict_word = 'pass(ed)?|fail(ed|ure)?|success(ful)?|succeeded|(in)?correct|wrong'
    ~ '|(un|not )?(re)?solved|ok|completed?|error|timeout|[✓✔✅✗✘❌].?' %}
{% set flag = 'true|false|yes|no|y|n|[01]([.]0)?' %}
{% set spaced_name = replace_matches(
    'lower(' ~ replace_matches('name', '([a-z])([A-Z])', '\\1 \\2') ~ ')', '[^a-z]+', ' '
) %}

with members as (
    select
        subjects.run,
        attributes.name,
        attributes.value,
        attributes.is_of_task,
        subjects.is_success,
        coalesce(subjects.task, subjects.subject_id) as task
    from {{ ref('int_attributes') }} as attributes
    inner join {{ ref('int_subjects__outcomes') }} as subjects
        on attributes.subject_id = subjects.subject_id
),

value_sizes as (
    select
        run,
        name,
        lower(value) as text,
        count(distinct task) as tasks,
        count(*) filter (where is_success) as successes,
        count(*) filter (where not is_success) as failures,
        bool_and(is_of_task) as is_of_task,
        count(*) over (partition by run, name) as value_count
    from members
    group by run, name, value
),

attributes as (
    select
        value_sizes.run,
        value_sizes.name,
        count(*) as value_count,
        count(*) filter (where value_sizes.tasks = 1) as lone_values,
        count(*) filter (
            where {{ has_match('value_sizes.text', '^(' ~ value_forms | join('|') ~ ')$') }}
        ) as odd_values,
        count(*) filter (where {{ has_match('value_sizes.text', '^(' ~ verdict_word ~ ')$') }})
            as verdict_words,
        bool_and({{ has_match('value_sizes.text', '^(' ~ flag ~ ')$') }}) as is_flag,
        -- A list of several lines is no attribute, so only the lists of one item are left.
        2 * count(*) filter (where left(value_sizes.text, 3) = '1. ') > count(*) as is_list,
        bool_and(value_sizes.is_of_task) as is_of_task,
        bool_and(value_sizes.successes = 0 or value_sizes.failures = 0) as gives_outcome,
        sum(value_sizes.successes) as successes,
        sum(value_sizes.failures) as failures
    from value_sizes
    cross join {{ ref('stg_raw__settings') }} as settings
    where value_sizes.value_count <= settings.most_slices
    group by value_sizes.run, value_sizes.name
),

runs as (
    select
        run,
        count(*) filter (where is_success) as successes,
        count(*) filter (where not is_success) as failures
    from {{ ref('int_subjects__outcomes') }}
    group by run
),

-- A category stays with its task in every trial and run, and a result doesn't.
unsteady as (
    select distinct name
    from (
        select name from members
        where
            name in (
                select attributes.name from attributes
                where attributes.gives_outcome
            )
        group by name, task
        having min(value) != max(value)
    ) as tasks
),

-- A category may separate successes from failures too, so that alone doesn't rule one out.
restating as (
    select
        attributes.run,
        attributes.name
    from attributes
    inner join runs on attributes.run = runs.run
    left join unsteady on attributes.name = unsteady.name
    where
        not attributes.is_of_task
        and (
            2 * attributes.verdict_words > attributes.value_count
            or names_failure_kind(attributes.name)
            or (
                attributes.gives_outcome and runs.successes > 0 and runs.failures > 0
                and (attributes.is_flag or unsteady.name is not null)
                and attributes.successes + attributes.failures = runs.successes + runs.failures
            )
            or (
                attributes.successes = 0 and attributes.failures = runs.failures
                and runs.successes > 0 and runs.failures > 1
            )
        )
),

asked as (
    select {{ each('slices') }} as pattern from {{ ref('stg_raw__settings') }}
),

named as (
    select
        *,
        -- A merge in pandas adds _x or _y to a name that both frames have.
        {{ has_match(
            "' ' || " ~ spaced_name, ' (' ~ name_endings | join('|') ~ ')( [xy])? ?$'
        ) }} as has_odd_name
    from attributes
)

select
    named.run,
    named.name
from named
left join restating on named.run = restating.run and named.name = restating.name
where
    restating.name is null and not named.has_odd_name and not named.is_list
    and 2 * named.odd_values <= named.value_count
    -- Other free text and ids show themselves by values that stand on one task alone.
    and (
        named.name in ('level', 'question_type', 'attachment', 'repo')
        or named.value_count = 1
        or (named.value_count <= 15 and named.lone_values < named.value_count)
        or 2 * named.lone_values <= named.value_count
    )
union
select
    attributes.run,
    attributes.name
from attributes
inner join asked on {{ fits_wildcard('lower(attributes.name)', 'lower(asked.pattern)') }}
