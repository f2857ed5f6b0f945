-- The scores of separate files, and of the user's `verdict_models`, each with its subject.

with judgements as (
    select * from {{ ref('stg_raw__judgements') }}
    where
        path not in (
            select roles.path from {{ ref('int_tables__roles') }} as roles
            where roles.table_role is distinct from 'scores'
        )
    {{ judgements_of_models('verdict_models') }}
)

select * from ({{ match_judgements('judgements') }}) as matched
