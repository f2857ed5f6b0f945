"""Decide which column of a table holds what, by the columns' names and a sample of their values."""
