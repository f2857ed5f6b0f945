"""Decode files' bytes into text and records, the same way for every reader."""
