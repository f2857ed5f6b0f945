"""The worker processes that read files in parallel, and the transfer of their results."""
