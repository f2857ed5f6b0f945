-- The sessions and answers that are left out of their runs, each with the one that counts instead:
-- copies, and attempts that a harness replaced.

{% set folder, name = '^(.*/)', '[^/]*$' %}

with digests as (
    select * from {{ ref('int_trials__digests') }}
),

attempts as (
    select * from {{ ref('int_sessions__attempts') }}
),

repeated as (
    select * from digests
    where digest in (
        select others.digest from digests as others
        group by others.digest
        having min(others.trial_id) != max(others.trial_id)
    )
),

-- Without a clock, two trials may well be alike, so only the names of their files tell a copy.
beside as (
    select
        *,
        first_value(trial_id) over (
            partition by
                digest, pool, case when pool is null or not has_clock then place end,
                case when not has_clock then plain_path end
            order by length(path), path, line nulls last, trial_id
        ) as original_id
    from repeated
),

originals as (
    select
        *,
        case
            when is_file then {{ first_match('path', folder) }}
            when place = '' then ''
            else place || '/'
        end as home
    from beside
    where trial_id = original_id and (pool is not null or not is_file)
),

enclosing_folders as (
    select
        *,
        {{ each('concat(' ~ text_array(['']) ~ ', folders)') }} as folder
    from repeated
),

run_folders as (
    select distinct place || '/' as folder from digests
    where not is_file
),

inside_own_run as (
    select
        copies.trial_id,
        copies.place,
        originals.trial_id as original_id,
        originals.path as original_path
    from enclosing_folders as copies
    inner join originals
        on
            copies.digest = originals.digest and copies.folder = originals.home
            and coalesce(copies.pool, '') = coalesce(originals.pool, '')
    where
        copies.place != originals.place
        and case
            when originals.is_file then copies.folder != {{ first_match('copies.path', folder) }}
            else {{ starts_with('copies.place', 'originals.home') }}
        end
),

-- A run's folder may have been copied into that of its neighbour by mistake.
inside_other_run as (
    select
        copies.trial_id,
        copies.place,
        originals.trial_id as original_id,
        originals.path as original_path
    from enclosing_folders as copies
    inner join run_folders on copies.folder = run_folders.folder
    inner join originals on copies.digest = originals.digest
    where
        copies.has_clock and copies.pool is null
        and {{ starts_with('copies.place', 'copies.folder') }}
        and {{ item_count('originals.folders') }} < {{ item_count('copies.folders') }}
        and copies.place != originals.place
        and {{ first_match('copies.place', name) }} = {{ first_match('originals.place', name) }}
),

-- A file manager names a copy after its original, as in `results (1).json`.
named_as_copy as (
    select
        copies.trial_id,
        copies.place,
        unmarked.trial_id as original_id,
        unmarked.path as original_path
    from repeated as copies
    inner join repeated as unmarked
        on copies.digest = unmarked.digest and copies.plain_path = unmarked.path
    where copies.place != unmarked.place
),

elsewhere as (
    select * from named_as_copy
    union all
    select * from inside_own_run
    union all
    select * from inside_other_run
),

in_other_places as (
    select
        trial_id,
        place,
        min_by(original_id, {{ nearest_top_first('original_path') }} || original_id) as original_id
    from elsewhere
    group by trial_id, place
),

-- Such a folder or file may be another run, unless it holds nothing but copies.
copied_places as (
    select digests.place
    from digests
    left join in_other_places as copies
        on digests.trial_id = copies.trial_id and digests.place = copies.place
    where digests.place in (select others.place from in_other_places as others)
    group by digests.place
    having count(copies.trial_id) = count(*)
),

-- Each session or answer that is a copy, with its original. One with several has a row for each.
copies as (
    select
        trial_id,
        original_id
    from in_other_places
    where place in (select copied_places.place from copied_places)
    union all
    select
        trial_id,
        original_id
    from beside
    -- Between a folder's attempts, the order of the attempts decides.
    where
        trial_id != original_id
        and original_id not in (
            select attempts.trial_id from attempts
            where attempts.trial_id != attempts.original_id
        )
    union all
    select
        trial_id,
        original_id
    from attempts
    where is_copy and trial_id != original_id
),

candidates as (
    select
        trial_id,
        original_id,
        'duplicate' as flag
    from copies
    union all
    select
        trial_id,
        original_id,
        'superseded' as flag
    from attempts
    where not is_copy
    union all
    -- A row that is both an answer and a session is left out as both.
    select
        answers.answer_id as trial_id,
        sessions.session_id as original_id,
        'duplicate' as flag
    from {{ ref('stg_raw__answers') }} as answers
    inner join {{ ref('stg_raw__sessions') }} as sessions
        on answers.trace_id = sessions.session_key and answers.path = sessions.path
    inner join copies on sessions.session_id = copies.trial_id
    where answers.answer_id not in (select others.trial_id from copies as others)
),

left_out as (
    select
        trial_id,
        min(original_id) as original_id,
        min(flag) as flag
    from candidates
    group by trial_id
)

-- A copy's original may itself have been replaced.
select
    left_out.trial_id,
    left_out.flag,
    coalesce(originals.original_id, left_out.original_id) as original_id
from left_out
left join left_out as originals on left_out.original_id = originals.trial_id
