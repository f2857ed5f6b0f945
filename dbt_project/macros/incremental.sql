{#
    Work on a session is kept for as long as the session's version stays the same. A model such as
    int_sessions__status says which sessions that holds for. docs/architecture.md has the whole story.
#}

{# `relation`, or in an incremental run only its rows for the sessions to be worked on again. #}
{% macro changed(relation, status='int_sessions__status') -%}
    {%- set sessions = ref(status) -%}
    {%- if is_incremental() -%}
        (
            select * from {{ relation }}
            where session_id in (select session_id from {{ sessions }} where not is_kept)
        )
    {%- else -%}
        {{ relation }}
    {%- endif -%}
{%- endmacro %}


{# The rows that a log gains: each version in `versions` that it lacks, with this build's number. #}
{% macro log_new_versions(versions) -%}
    select
        versions.session_id,
        versions.version,
        settings.build_number
    from {{ versions }} as versions
    cross join {{ ref('stg_raw__settings') }} as settings
    {% if is_incremental() -%}
        where not exists (
            select 1 from {{ this }} as logged
            where logged.version = versions.version
        )
    {%- endif %}
{%- endmacro %}


{# The number rises only when a build completes, so what a killed build began is done again. #}
{% macro status_of(log) -%}
    select
        logged.session_id,
        logged.build_number < settings.build_number as is_kept
    from {{ log }} as logged
    cross join {{ ref('stg_raw__settings') }} as settings
{%- endmacro %}


{#
    Every incremental model does this first. Its `meta` names a `key`, and the model that lists the
    keys whose rows are `kept_for` this build. By session, that is a status.
#}
{% macro drop_stale_rows(node) -%}
    {%- if execute -%}
        {%- set key = node.config.meta.get('key', 'session_id') -%}
        {%- set current = graph.nodes['model.tracemart.' ~ node.config.meta.kept_for] -%}
        delete from {{ node.relation_name }} as kept
        where not exists (
            select 1 from {{ current.relation_name }} as wanted
            where wanted.{{ key }} = kept.{{ key }}{{ ' and wanted.is_kept' if key == 'session_id' }}
        )
    {%- endif -%}
{%- endmacro %}
