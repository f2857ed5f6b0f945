"""Switch off everything that would make a framework contact another address."""

import os

SWITCHES = {
    "ANONYMIZED_TELEMETRY": "false",  # Chroma, which CrewAI depends on
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_TRACKING": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TESTING": "true",  # otherwise a first run collects a trace and offers to upload it
    "CREWAI_TRACING_ENABLED": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
    "NO_PROXY": "127.0.0.1",
}

# Inherited keys, endpoints and tracing settings could redirect a run or end up in a recording.
INHERITED_PREFIXES = (
    "AUTOGEN_",
    "CREWAI_",
    "LANGCHAIN_",
    "LANGSMITH_",
    "OPENAI_",
    "OPENINFERENCE_",
    "OTEL_",
)


def go_offline(storage_dir: str) -> None:
    """Prepare the environment. Call it before importing a framework: some read it on import."""
    for name in list(os.environ):
        if name.startswith(INHERITED_PREFIXES) or name.upper().endswith("_PROXY"):
            del os.environ[name]
    os.environ.update(SWITCHES, CREWAI_STORAGE_DIR=storage_dir)
