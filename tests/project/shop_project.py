"""A team's own dbt project, in the manner of dbt's jaffle shop, and the runs of its agent."""

import duckdb

from tests.cases.worked_cases import answers, truth
from tests.workspaces import write

PROJECT = """\
name: shop
profile: shop
flags:
  send_anonymous_usage_stats: false
on-run-start: "create table if not exists main.audit (event text)"
on-run-end: "insert into main.audit values ('{{ flags.WHICH }}')"
models:
  +persist_docs: {relation: true, columns: true}
  shop:
    marts:
      +materialized: table
seeds:
  +schema: raw
"""
PROFILES = """\
shop:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: shop.duckdb
      schema: analytics
      threads: 4
      attach:
        - {path: draft.duckdb, read_only: true}
      settings:
        TimeZone: Asia/Tokyo
    prod:
      type: duckdb
      path: prod.duckdb
      schema: prod
      plugins:
      - module: excel
"""
FILES = {
    "dbt_project.yml": PROJECT,
    "packages.yml": "packages:\n  - local: shared\n",
    "shared/dbt_project.yml": "name: shared",
    "shared/macros/cents.sql": "{% macro dollars(cents) %}{{ cents }} / 100{% endmacro %}",
    "macros/names.sql": """
        {% macro generate_schema_name(name, node) -%}{{ name or target.schema }}{%- endmacro %}
        {% macro generate_database_name(name, node) -%}{{ target.database }}{%- endmacro %}
    """,
    # These two would be runs, if they were read as inputs.
    "seeds/tickets.csv": "task_id,model_answer,cents\na,refund,500\nb,swap,250\n",
    "data/survey.jsonl": answers(a="1"),
    "models/sources.yml": "sources: [{name: raw, schema: raw, tables: [{name: sessions}]}]",
    "models/marts/fct_sessions.sql": "select * from {{ source('raw', 'sessions') }}",
    "models/marts/refunds.sql": """
        select task_id, {{ shared.dollars('cents') }} as dollars from {{ ref('tickets') }}
    """,
    "models/schema.yml": """
        models:
          - name: refunds
            columns: [{name: dollars, data_tests: [not_null]}]
    """,
}
# What the team adds once it has tracemart.
MODELS_ON_MARTS = {
    "models/agent_answers.sql": """
        select run, task_id, predicted_answer, is_correct from {{ ref('fct_answers') }}
    """,
    "models/agent_answers.yml": """
        models:
          - name: agent_answers
            description: The agent's answers.
            columns: [{name: task_id, description: The ticket., data_tests: [not_null]}]
    """,
    "models/marts/dollars_at_risk.sql": """
        select run, coalesce(sum(dollars) filter (where not is_correct), 0) as dollars
        from {{ ref('agent_answers') }} inner join {{ ref('refunds') }} using (task_id)
        group by run
    """,
    "snapshots/accuracy_log.sql": """
        {% snapshot accuracy_log %}
        {{ config(unique_key='run', strategy='check', check_cols=['correct']) }}
        select run, correct from {{ ref('answer_accuracy') }}
        {% endsnapshot %}
    """,
}
RUNS = {"metadata.jsonl": truth(a="1", b="2"), "bot.jsonl": answers(a="1", b="3")}


def write_shop(root):
    """Its database has an older format, and tables that dbt doesn't manage."""
    write(root, FILES)
    with duckdb.connect() as connection:
        connection.execute(f"""
            attach '{root}/draft.duckdb' as other;
            attach '{root}/shop.duckdb' as shop (storage_version 'v1.0.0');
            create schema shop.raw;
            create table shop.raw.sessions as select 'visit' as kind;
            create table shop.raw.last_load as select 'monday' as day;
            create table shop.main.notes as select 'keep me' as note
        """)
    return root
