-- The scores of separate files, and of the user's `verdict_models`, each with its subject.

with judgements as (
    select * from {{ ref('stg_raw__judgements') }}
    {{ judgements_of_models('verdict_models') }}
)

select * from ({{ match_judgements('judgements') }}) as matched
