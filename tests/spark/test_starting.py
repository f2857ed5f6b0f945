import os
import socket

from tests.workspaces import tracemart, write


def test_missing_java_is_named(tmp_path):
    environment = os.environ | {"JAVA_HOME": str(tmp_path)}
    done = tracemart("build", tmp_path, "--engine", "spark", env=environment)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: Spark needs Java 17 or later, and there is no java in")


def test_a_server_that_is_down_is_named_without_its_token(tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{silent.getsockname()[1]}"
        write(tmp_path, {"tracemart.yml": f"spark: {{master: 'sc://{place}/;token=secret'}}"})
        environment = {k: v for k, v in os.environ.items() if not k.endswith("_proxy")}
        done = tracemart("build", tmp_path, "--engine", "spark", env=environment)
    assert done.returncode == 2
    assert done.stderr.startswith(f"Error: No Spark Connect server answers at {place} (")
    assert "secret" not in done.stderr
