-- What readers found in each file. A file that holds only copies or replaced attempts bears on no
-- figure, so its warnings are left out. So are all problems of a table that proved to be no result.

with uncounted_files as (
    select parts.path
    from {{ ref('int_sessions__parts') }} as parts
    left join {{ ref('int_trials__uncounted') }} as uncounted
        on parts.session_id = uncounted.trial_id
    group by parts.path
    having count(uncounted.trial_id) = count(*)
)

select * from {{ ref('stg_raw__problems') }}
where
    (severity = 'error' or path not in (select uncounted_files.path from uncounted_files))
    and path not in (
        select roles.path from {{ ref('int_tables__roles') }} as roles
        where roles.table_role is null
    )
