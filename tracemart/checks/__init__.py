"""`tracemart check`: test the marts against rules, and report the outcomes to CI systems."""
