{{ error_counts(['kind']) }}
