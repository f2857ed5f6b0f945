"""Bytes to text and records, the same way for every reader."""
