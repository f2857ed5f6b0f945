select * from {{ source('raw', 'settings') }}
