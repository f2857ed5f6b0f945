"""Charts that are more than a column of a table."""
