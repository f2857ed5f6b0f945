{{ error_counts(['error_type']) }}
