"""Write results as text for a terminal. Nothing here computes a metric."""
