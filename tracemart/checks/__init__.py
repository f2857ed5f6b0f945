"""`tracemart check`: hold the marts to rules, and report the outcomes to CI systems."""
