"""Pure scoring logic: no files, no database."""
