"""Support for a user's own dbt project, which is in the workspace and uses ours as a package."""
