{{ error_counts(['error_location', 'kind', 'name']) }}
