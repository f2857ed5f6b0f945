{# Scores that stand apart from what they judge: in files of their own, or in a user's models. #}

{# The rows of the models that a var lists, with the columns of stg_raw__judgements. #}
{% macro judgements_of_models(var_name) -%}
    {%- set types = {
        'session': 'string', 'run': 'string', 'task_id': 'string', 'trial': 'bigint',
        'attempt': 'bigint', 'name': 'string', 'value': 'double', 'label': 'string',
        'explanation': 'string',
    } -%}
    {%- for name in tracemart.names_in_var(var_name) %}
        {%- set relation = ref(name) %}
        {%- set present = tracemart.scorer_columns(relation) if execute else [] %}
        union all
        select
            '(model {{ name }})' as path,
            row_number() over () as row_index,
            null as line,
            null as session_key,
            {%- for column, type in types.items() %}
            {%- set written = ['subject_id', 'session_id'] if column == 'session' else [column] %}
            cast(coalesce({{ (written | select('in', present) | list + ['null']) | join(', ') }})
                as {{ type }}) as {{ column }},
            {%- endfor %}
            '{{ name }}' as source
        from {{ relation }}
    {%- endfor %}
{%- endmacro %}


{% macro names_in_var(var_name) %}
    {% set names = var(var_name, []) %}
    {{ return([names] if names is string else names) }}
{% endmacro %}


{% macro scorer_columns(relation) %}
    {% set present = adapter.get_columns_in_relation(relation) | map(attribute='name')
        | map('lower') | list %}
    {% set needs = [['name'], ['value', 'label'], ['subject_id', 'session_id', 'task_id']] %}
    {% for any_of in needs if present and not any_of | select('in', present) | list %}
        {% do exceptions.raise_compiler_error(
            'The scorer ' ~ relation.identifier ~ ' needs a column ' ~ any_of | join(' or ') ~ '.'
        ) %}
    {% endfor %}
    {{ return(present) }}
{% endmacro %}


{#
    Each row of `judgements` with its `subject_id`. That is NULL unless the row `fits` exactly one.
    A file's rows that name one run all go to the run that fits the name best.
#}
{% macro match_judgements(judgements) -%}
    with wanted as (
        {%- for key in ['session_key', "'session:' || session", "'task:' || lower(task_id)"] %}
        select path, row_index, run, trial, attempt, {{ key }} as key from {{ judgements }}
        {{ 'union all' if not loop.last }}
        {%- endfor %}
    ),

    candidates as (
        select
            wanted.path,
            wanted.row_index,
            wanted.run as run_name,
            keys.subject_id,
            keys.key_rank,
            case
                when keys.run = wanted.run then 1
                when contains('/' || keys.run || '//', '/' || {{ tracemart.replace_matches(
                    'wanted.run', '(?i)[.](jsonl?|[ct]sv|xlsx|parquet|eval)$', ''
                ) }} || '//') then 2
                when lower(keys.model) = lower(wanted.run) then 3
                when contains('/' || keys.run || '/', '/' || wanted.run || '/') then 4
                when contains(keys.run, ' (' || wanted.run || ')') then 4
                when keys.key_rank < 3 then 5
                when wanted.run is not null then null
                -- With no run given, the file's own name or folder may show which is meant.
                when
                    left(wanted.path, length(keys.run)) = keys.run
                    and substr(wanted.path, length(keys.run) + 1, 1) in ('.', '_', '-', ' ', '/')
                    then 6 + 1.0 / length(keys.run)
                when contains(
                    '//' || keys.run, '//' || {{ tracemart.first_match('wanted.path', '^.*/') }}
                ) then 8
                else 9
            end as distance
        from wanted
        inner join {{ ref('int_subjects__keys') }} as keys on wanted.key = keys.key
        where keys.key_rank < 3 or (
            coalesce(wanted.trial = keys.trial, true)
            and coalesce(wanted.attempt = keys.attempt, true)
        )
    ),

    nearest as (
        select *, min(distance) over (partition by path, run_name, key_rank) as least_distance
        from candidates
    ),

    surest as (
        select *, min(key_rank) over (partition by path, row_index) as least_rank
        from nearest
        where distance = least_distance
    ),

    counted as (
        select
            *,
            -- A trace's score belongs to its session, and to the answers that name that trace.
            case when key_rank = 1 then 1 else count(*) over same_row end as fits,
            row_number() over (partition by path, row_index order by subject_id) as place
        from surest
        where key_rank = least_rank
        window same_row as (partition by path, row_index)
    )

    select
        judgements.*,
        case when counted.fits = 1 then counted.subject_id end as subject_id,
        coalesce(counted.fits, 0) as fits
    from {{ judgements }} as judgements
    left join counted
        on
            judgements.path = counted.path
            and judgements.row_index = counted.row_index
            and (counted.fits = 1 or counted.place = 1)
    where judgements.name is not null and (judgements.value is not null or judgements.label is not null)
{%- endmacro %}


{# Matched judgements, with the columns of int_scores. #}
{% macro judgements_as_scores(matched) -%}
    select
        subject_id,
        name,
        value,
        label,
        explanation,
        cast(null as string) as criterion,
        source,
        cast(null as string) as span_id,
        null as scored_at,
        path,
        row_index
    from {{ matched }}
    where subject_id is not null
{%- endmacro %}
