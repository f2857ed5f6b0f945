-- What the traces themselves say of each tool. One that writes anywhere is a write.

select
    name as tool,
    bool_and(is_read_only) as is_read_only
from {{ ref('stg_raw__spans') }}
where is_read_only is not null
group by name
