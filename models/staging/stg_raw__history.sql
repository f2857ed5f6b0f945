select * from {{ source('raw', 'history') }}
