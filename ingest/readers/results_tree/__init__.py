"""Read the results tree: a folder a session, holding execution_path.md and reports."""
