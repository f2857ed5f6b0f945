"""Read the inputs that changed, and insert their rows into the raw tables."""
