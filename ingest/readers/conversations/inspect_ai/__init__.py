"""Read Inspect AI's logs. `log` is the reader, and each other module handles one part of a log."""
