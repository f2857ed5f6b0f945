"""The parts of one session's page."""
