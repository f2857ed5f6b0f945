from ingest import *  # noqa: F403
