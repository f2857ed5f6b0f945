select * from {{ ref('int_pairs__tests') }}
