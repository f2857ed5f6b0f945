"""Larger parts of a page, each about one topic."""
