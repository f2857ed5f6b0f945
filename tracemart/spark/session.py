"""Start or connect to a Spark session, and create a scratch schema to build in."""

import os
import re
import secrets
import shutil
import socket
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession
from pyspark.sql.functions import udf

from tracemart.build.dbt_process import BuildFailed
from tracemart.errors import TracemartError
from tracemart.settings.workspace import Workspace
from tracemart.version import __version__

SPARK_ERRORS = (PySparkException, Py4JError)

# The results depend on these, so a cluster's own defaults must not apply.
_REQUIRED = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.caseSensitive": "false",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.sources.default": "parquet",
}


@contextmanager
def start(workspace: Workspace) -> Iterator[SparkSession]:
    """Yield a Spark session, and turn whatever Spark raises inside into a short message."""
    log = workspace.private_folder / "spark.log"
    warnings.filterwarnings("ignore", module="pyspark")
    for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
        PySparkLogger.getLogger(name).disabled = True  # they print each error before it is raised
    try:
        with _output_to(log):
            spark = _builder(workspace).getOrCreate()
        try:
            for key, value in _REQUIRED.items():
                spark.conf.set(key, value)
            _check_executors(spark)
            yield spark
        finally:
            with suppress(*SPARK_ERRORS):
                spark.stop()
    except SPARK_ERRORS as error:
        with log.open("a", encoding="utf-8") as stream:
            print(error, file=stream)
        raise BuildFailed(
            f"Spark failed, and the published warehouse is unchanged.\n{error_summary(error)}\n"
            f"Check 'spark' in tracemart.yml, and that Java is 17 or later. Spark's log: {log}"
        ) from error


def error_summary(error: object) -> str:
    """Return an error's own lines, without the stack traces of Java and Python."""
    lines = [line.strip()[:400] for line in str(error).splitlines() if line.strip()]
    causes = [
        line for line in lines if re.match(r"(Caused by: |: )?[\w.]+(Error|Exception):", line)
    ]
    return "\n".join(dict.fromkeys(lines[:2] + causes[-1:]))


@contextmanager
def scratch_schema(spark: SparkSession, workspace: Workspace) -> Iterator[str]:
    """Yield a schema of this build's own, with dbt's `_internal` beside it. Drop both after."""
    schema = f"tracemart_scratch_{secrets.token_hex(4)}"
    names = (schema, f"{schema}_internal")
    scratch = workspace.settings.spark.scratch
    try:
        for name in names:
            folder = f"{scratch}/{name}".replace("\\", "\\\\").replace("'", "\\'")
            spark.sql(f"create schema {name}" + (f" location '{folder}'" if scratch else ""))
        _check_shared(spark, schema)
        yield schema
    finally:
        for name in names:
            with suppress(*SPARK_ERRORS):
                spark.sql(f"drop schema if exists {name} cascade")


def _builder(workspace: Workspace) -> "SparkSession.Builder":
    options = workspace.settings.spark
    master = options.master or os.environ.get("SPARK_REMOTE")
    builder = SparkSession.builder.appName("tracemart").config(map=dict(options.config))
    if master and master.startswith("sc://"):
        _check_reachable(master)
        os.environ["SPARK_REMOTE"] = master  # or dbt would start a session of its own
        return builder.remote(master)
    _check_java()
    defaults = {"spark.ui.showConsoleProgress": "false"}
    if not master and not {"SPARK_HOME", "SPARK_CONF_DIR"} & os.environ.keys():
        master = str(options.config.get("spark.master", "local[*]"))
    if master and master.startswith("local"):
        defaults |= _local_defaults(workspace)
    builder = builder.config(map={**defaults, **options.config})
    return builder.master(master) if master else builder


def _local_defaults(workspace: Workspace) -> dict[str, str]:
    """Make a local Spark run our own Python and listen on loopback, and return its config."""
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    os.environ["PYTHONSAFEPATH"] = "1"  # or its workers would import from the current folder
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    tables = workspace.private_folder / "spark"
    shutil.rmtree(tables, ignore_errors=True)  # what a killed build left
    return {
        "spark.sql.warehouse.dir": str(tables),
        "spark.sql.shuffle.partitions": str(2 * (os.cpu_count() or 1)),
        "spark.driver.memory": "4g",
    }


def _check_reachable(master: str) -> None:
    """Fail at once if no server answers, since PySpark would retry in silence for minutes."""
    if {"grpc_proxy", "https_proxy", "http_proxy"} & os.environ.keys():
        return
    # The address may end in a token, which must never be shown.
    place = master.removeprefix("sc://").partition("/")[0].partition(";")[0]
    try:
        address = urlsplit(f"//{place}")
        socket.create_connection((address.hostname, address.port or 15002), timeout=30).close()
    except (OSError, ValueError) as error:
        raise TracemartError(
            f"No Spark Connect server answers at {place} ({error}). Start it, or check "
            "spark.master in tracemart.yml."
        ) from error


def _check_java() -> None:
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=Path(home, "bin") if home else None):
        where = f"in JAVA_HOME ({home})" if home else "on PATH"
        raise TracemartError(
            f"Spark needs Java 17 or later, and there is no java {where}. Install it and set "
            "JAVA_HOME, or set spark.master to a Spark Connect address (sc://HOST:PORT)."
        )


@contextmanager
def _output_to(log: Path) -> Iterator[None]:
    """Redirect stdout and stderr. Java inherits them, so it goes on writing to the log after."""
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    try:
        with log.open("wb") as stream:
            for descriptor in saved:
                os.dup2(stream.fileno(), descriptor)
        yield
    finally:
        for descriptor, copy in saved.items():
            os.dup2(copy, descriptor)
            os.close(copy)


def _check_executors(spark: SparkSession) -> None:
    def installed_version() -> str:  # nested, so that it is sent whole and needs no tracemart
        from importlib import metadata

        return next((found.version for found in metadata.distributions(name="tracemart")), "")

    [(version,)] = spark.range(1).select(udf(installed_version, useArrow=False)()).collect()
    if version != __version__:
        raise TracemartError(
            f"The executors have {f'tracemart {version}' if version else 'no tracemart'}, and this "
            f"is {__version__}. Install the same version in their Python, or point "
            "spark.pyspark.python under spark.config at one that has it."
        )


def _check_shared(spark: SparkSession, schema: str) -> None:
    """Check that what executors write reads back. On disks of their own, rows vanish silently."""
    rows = 64
    spark.range(rows, numPartitions=8).write.saveAsTable(f"{schema}.probe")
    if spark.table(f"{schema}.probe").count() != rows:
        raise TracemartError(
            "What the executors write can't all be read back. Set spark.scratch in tracemart.yml "
            "to a folder that the whole cluster shares."
        )
