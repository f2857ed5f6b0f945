"""Files to raw tables. This package imports nothing else of tracemart."""
