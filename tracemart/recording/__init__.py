"""Receive an agent's spans over OTLP/HTTP, and save them as input files."""
