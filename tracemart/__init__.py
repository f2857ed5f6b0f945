"""Score LLM agent answers and trajectories."""
