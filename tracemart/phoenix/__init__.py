"""Arize Phoenix: push the marts' evaluations, pull spans, and log from inside an app."""
