select
    model as model_pattern,
    input as input_price,
    output as output_price,
    cached_input as cached_input_price,
    cache_write as cache_write_price
from {{ source('raw', 'prices') }}
