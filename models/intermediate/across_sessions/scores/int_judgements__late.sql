-- The scores of the user's `score_models`. Those may read verdicts, so they can't decide any.

with judgements as (
    select * from {{ ref('stg_raw__judgements') }}
    where false
    {{ judgements_of_models('score_models') }}
)

select * from ({{ match_judgements('judgements') }}) as matched
