"""A user's own dbt project, which stands in the workspace and uses ours as a package."""
