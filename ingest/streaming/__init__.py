"""Big files with a record a line, read a part at a time into the rows that the whole would give."""
