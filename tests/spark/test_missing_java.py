import os

from tests.workspaces import tracemart


def test_missing_java_is_named(tmp_path):
    environment = os.environ | {"JAVA_HOME": str(tmp_path)}
    done = tracemart("build", tmp_path, "--engine", "spark", env=environment)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: Spark needs Java 17 or later, and there is no java in")
