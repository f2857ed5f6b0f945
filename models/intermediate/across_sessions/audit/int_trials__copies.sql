-- Each session or answer that is a copy, with its original. One with several has a row for each.

{% set folder, name = '^(.*/)', '[^/]*$' %}

with digests as (
    select * from {{ ref('int_trials__digests') }}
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
)

select
    trial_id,
    original_id,
    false as is_beside_original
from in_other_places
where place in (select copied_places.place from copied_places)
union all
select
    trial_id,
    original_id,
    true as is_beside_original
from beside
where trial_id != original_id
