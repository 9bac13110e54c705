"""What the checks do with Spark in the answer's process, which borrows the driver that the notebook keeps warm."""

import os
from pathlib import Path
from typing import Any

from .spark_processes import be_quiet, forget_driver

MOST_ROWS = 5000  # far more than any right answer gives


def read_tables(driver: dict[str, str], schemas: dict[Path, str]) -> list[Any]:
    """In a session of their own, so that the notebook's settings and the check's do not meet."""
    from pyspark.sql import SparkSession

    be_quiet()
    context = _connect(driver)
    context.setInterruptOnCancel(True)
    spark = SparkSession(context).newSession()
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")
    spark.conf.set("spark.sql.adaptive.enabled", "false")  # so that the plan that is read is the one that runs
    spark.conf.set("spark.sql.codegen.wholeStage", "false")  # compiling takes longer than these few rows do
    return [spark.read.schema(schema).parquet(str(path)) for path, schema in schemas.items()]


def _connect(driver: dict[str, str]) -> Any:
    from pyspark import SparkConf, SparkContext
    from pyspark.java_gateway import launch_gateway

    known = SparkContext._gateway
    if known and known.gateway_parameters.auth_token == driver["PYSPARK_GATEWAY_SECRET"]:
        return SparkContext._active_spark_context  # in a fork, Py4J finds its socket closed and opens another
    forget_driver()
    os.environ.update(driver)
    gateway = launch_gateway()
    running = gateway.jvm.JavaSparkContext(gateway.jvm.org.apache.spark.SparkContext.getOrCreate())
    return SparkContext(conf=SparkConf(_jconf=running.getConf()), gateway=gateway, jsc=running)


def jobs_so_far(frame: Any) -> int:
    return frame.sparkSession.sparkContext._jsc.sc().dagScheduler().numTotalJobs()


def is_frame(result: Any) -> bool:
    from pyspark.sql import DataFrame

    return isinstance(result, DataFrame)


def collect(frame: Any, with_partition: bool) -> tuple[list[str], list[tuple[Any, ...]]]:
    from pyspark.sql import functions

    if with_partition:
        frame = frame.select("*", functions.spark_partition_id().alias("partition"))
    return frame.columns, [tuple(row) for row in frame.limit(MOST_ROWS).collect()]
