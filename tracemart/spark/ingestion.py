"""Fill the raw tables on Spark. The driver sees folders' names, and no file or span."""

import pickle
from functools import partial
from itertools import count
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_schema

from tracemart.build.context import CONTEXT_TABLES
from tracemart.build.final_replies import NOT_STORED, is_unscored_reply, keeps_all_replies
from tracemart.build.ingestion import missing_file, require_results
from tracemart.errors import TracemartError
from tracemart.ingest import Folder, WalkUpdate, walk
from tracemart.project.layout import UserProject
from tracemart.settings.user_state import mask_key
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.reader import Connection

from . import tasks

_BYTES_PER_TASK = 2**26
_INPUTS_PER_TASK = 10_000
_FOLDER_TASKS = 2_000


def ingest(spark: SparkSession, schema: str, workspace: Workspace) -> int:
    """Read the inputs into the raw tables of `schema`, and return the number of inputs."""
    place = workspace.settings.spark.inputs or str(workspace.root)
    # A dbt project's seeds are no inputs.
    project = UserProject.find(Path(place)) if Path(place).is_dir() else None
    job = tasks.Job(place, workspace.settings.read_options(), project, mask_key())
    inputs = _list_inputs(spark, f"{schema}.listing", job)
    [(files, size)] = inputs.select(sql.count("*"), sql.sum("size")).collect()
    parts = max(_least_tasks(spark), files // _INPUTS_PER_TASK, (size or 0) // _BYTES_PER_TASK)
    parsed = inputs.repartition(parts, "path").mapInArrow(
        partial(tasks.parse, job), from_arrow_schema(tasks.PARSED, prefer_timestamp_ntz=True)
    )
    # One pass reads every file, so its rows of all kinds share a table, and views part them.
    parsed.write.partitionBy("kind").saveAsTable(f"{schema}.parsed")
    views = {name: name for name in tasks.RAW_TABLES}
    if not keeps_all_replies(workspace):
        views["sessions"] = "sessions_as_read"
    for name, view in views.items():
        spark.sql(
            f"create view {schema}.{view} as "
            f"select parsed.{name}.* from {schema}.parsed where kind = '{name}'"
        )
    if (as_read := views["sessions"]) != "sessions":
        is_unscored = is_unscored_reply(schema, f"{schema}.{as_read}")
        spark.sql(f"""
            create view {schema}.sessions as
            select * except (answer), if({is_unscored}, '{NOT_STORED}', answer) as answer
            from {schema}.{as_read}
        """)
    require_results(lambda query: spark.sql(query).collect(), schema, place)
    return int(files)


def send_context(spark: SparkSession, schema: str, connection: Connection) -> None:
    """Copy the settings and history to Spark. They are small, and kept on this machine."""
    for name in CONTEXT_TABLES:
        rows = connection.table(f"raw.{name}").to_arrow_table()
        columns = from_arrow_schema(rows.schema, prefer_timestamp_ntz=True)
        # PySpark can't convert an empty Arrow table that has a column of lists.
        frame = spark.createDataFrame(rows if rows.num_rows else [], columns)
        frame.coalesce(1).write.saveAsTable(f"{schema}.{name}")


def _find_root(spark: SparkSession, place: str) -> str:
    find = partial(tasks.find_root, place)
    [found] = (
        spark.range(1, numPartitions=1).mapInArrow(find, from_arrow_schema(tasks.ROOT)).collect()
    )
    if found.error:
        raise TracemartError(
            f"The executors can't list {place} ({found.error}). Set spark.inputs in tracemart.yml "
            "to a folder that they can reach, and check their credentials."
        )
    return str(found.root)


def _list_inputs(spark: SparkSession, table: str, job: tasks.Job) -> DataFrame:
    levels = count()

    def list_folders(folders: list[Folder], projects: set[str]) -> WalkUpdate:
        level, update = next(levels), WalkUpdate([], set())
        if not folders:
            return update
        shares = min(len(folders), max(_least_tasks(spark), len(folders) // 100), _FOLDER_TASKS)
        spark.createDataFrame(tasks.pack_folders(folders)).repartition(shares).mapInArrow(
            partial(tasks.list_folders, job, projects, level == 0), from_arrow_schema(tasks.LISTED)
        ).withColumn("level", sql.lit(level)).write.mode("append").saveAsTable(table)
        for (packed,) in (
            spark.table(table).where(f"level = {level} and path is null").select("packed").collect()
        ):
            found = pickle.loads(packed)
            update.folders.extend(found.folders)
            update.projects.update(found.projects)
        return update

    walk(_find_root(spark, job.place), list_folders)
    listed = spark.table(table).where("path is not null")
    for (packed,) in listed.where("is_declared and not is_present").select("packed").take(1):
        raise missing_file(pickle.loads(packed))
    # A file that a setting names was found by the walk too.
    return listed.groupBy("path").agg(
        sql.max_by("packed", "is_declared").alias("packed"), sql.max("size").alias("size")
    )


def _least_tasks(spark: SparkSession) -> int:
    """Return the shuffle partitions, in place of the core count that Spark Connect hides."""
    return int(spark.conf.get("spark.sql.shuffle.partitions") or 1)
