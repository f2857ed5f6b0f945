"""Stream big JSON Lines files a part at a time, into the rows that the whole file would give."""
