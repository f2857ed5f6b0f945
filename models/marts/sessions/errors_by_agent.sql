{{ error_counts(['agent', 'kind']) }}
