"""Start and stop Spark's Java processes. They listen on loopback alone, and end with the notebook's kernel.

PySpark is imported inside the functions, because the course must load without it.
"""

import atexit
import contextlib
import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

from etl_workbook import processes
from etl_workbook.errors import WorkbookError

LOOPBACK = "127.0.0.1"
WORKERS = 2
START_SECONDS = 180
# These make Java start sooner and use less memory. A job that runs for hours would be slower with them.
JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"
SETTINGS = {
    "spark.driver.host": LOOPBACK,
    "spark.driver.bindAddress": LOOPBACK,
    "spark.authenticate": "true",  # or any user of this computer could send it code
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.ui.filters": "org.apache.spark.ui.JWSFilter",  # locks the pages that have no off switch
    "spark.master.rest.enabled": "false",
    "spark.driver.extraJavaOptions": JAVA_OPTIONS,
    "spark.executor.extraJavaOptions": JAVA_OPTIONS,
    "spark.driver.maxResultSize": "100m",
    "spark.scheduler.minRegisteredResourcesRatio": "1",  # wait for both workers' executors
    "spark.scheduler.maxRegisteredResourcesWaitingTime": f"{START_SECONDS}s",
    "spark.cores.max": str(WORKERS),
    "spark.sql.shuffle.partitions": "4",  # the usual 200 are meant for far more data
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.catalogImplementation": "in-memory",
    "spark.python.sql.dataFrameDebugging.enabled": "false",  # it slows every call
}


def start(master: str, folder: Path | None = None) -> Any:
    """A new session, in place of any earlier one. Its relative paths begin at `folder`."""
    from pyspark import SparkConf, SparkContext
    from pyspark.sql import SparkSession

    stop()
    be_quiet()
    with contextlib.ExitStack() as started:
        home = Path(started.enter_context(tempfile.TemporaryDirectory(prefix="spark-", ignore_cleanup_errors=True)))
        _configure(home)
        address = _start_cluster(home, started) if master == "standalone" else master
        gateway = _start_driver(home, folder or home, started)
        settings = SparkConf(_jvm=gateway.jvm).setMaster(address).setAppName("workbook")
        # Kept on PySpark's own object, since this module is loaded anew whenever the set-up cell runs.
        gateway.started = started.pop_all()
    atexit.register(gateway.started.close)
    return SparkSession(SparkContext(conf=settings, gateway=gateway))


def stop() -> None:
    from pyspark import SparkContext

    with contextlib.suppress(Exception):  # there may be none, or its Java may have run out of memory
        SparkContext._active_spark_context.stop()  # type: ignore[union-attr]
    if gateway := SparkContext._gateway:
        gateway.shutdown()
        getattr(gateway, "started", contextlib.ExitStack()).close()
    forget_driver()


def forget_driver() -> None:
    """PySpark expects one Java process for as long as Python runs, and has no public way to begin again."""
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    SparkContext._gateway = SparkContext._jvm = SparkContext._active_spark_context = None
    SparkSession._instantiatedSession = SparkSession._activeSession = None


def be_quiet() -> None:
    from pyspark.logger import PySparkLogger

    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # the lesson never mixes the two
    for name in ("DataFrameQueryContextLogger", "SQLQueryContextLogger"):  # these repeat an error, at great length
        PySparkLogger.getLogger(name).disabled = True


def cancel_jobs() -> None:
    from pyspark import SparkContext

    with contextlib.suppress(Exception):  # an answer may have stopped Spark
        SparkContext._active_spark_context.cancelAllJobs()  # type: ignore[union-attr]


def running_driver() -> dict[str, str]:
    """The environment variables by which another process reaches the driver. It is started if there is none."""
    from pyspark import SparkContext

    try:
        is_running = not SparkContext._active_spark_context._jsc.sc().isStopped()  # type: ignore[union-attr]
    except Exception:
        is_running = False
    if not is_running:
        start("local[2]")
    reached_by = SparkContext._gateway.gateway_parameters  # type: ignore[union-attr]
    return {"PYSPARK_GATEWAY_PORT": str(reached_by.port), "PYSPARK_GATEWAY_SECRET": reached_by.auth_token}


def _configure(home: Path) -> None:
    """In a file that only this user can read: a command line would show the secret to everybody."""
    own = {"spark.authenticate.secret": secrets.token_hex(32), "spark.local.dir": home.as_posix()}
    own["spark.org.apache.spark.ui.JWSFilter.param.secretKey"] = secrets.token_hex(32)
    lines = [f"{name} {value}\n" for name, value in (SETTINGS | own).items()]
    (home / "spark-defaults.conf").write_text("".join(lines), encoding="utf-8")
    os.environ.update(SPARK_CONF_DIR=str(home), SPARK_LOCAL_IP=LOOPBACK, PYSPARK_PYTHON=sys.executable)
    os.environ.update(SPARK_LOCAL_HOSTNAME=LOOPBACK, SPARK_DAEMON_JAVA_OPTS=JAVA_OPTIONS)


def _start_driver(home: Path, folder: Path, started: contextlib.ExitStack) -> Any:
    from pyspark.errors import PySparkRuntimeError
    from pyspark.java_gateway import launch_gateway

    log = home / "driver.log"
    with log.open("wb") as output:
        try:
            gateway = launch_gateway(None, {"cwd": folder, "stdout": output, "stderr": output, **processes.DETACHED})
        except PySparkRuntimeError:
            raise _did_not_start(log) from None
    _end_later(gateway.proc, started)
    return gateway


def _start_cluster(home: Path, started: contextlib.ExitStack) -> str:
    """Gives the master's address."""
    master = _start_program("master.Master", [], home / "master.log", started)
    address = _wait_for(master, home / "master.log", r"Starting Spark master at (spark://\S+)\s")
    workers = {}
    for number in range(WORKERS):
        log, folder = home / f"worker{number}.log", home / f"worker{number}"
        options = ["--cores", "1", "--memory", "1g", "--work-dir", str(folder), address]
        workers[log] = _start_program("worker.Worker", options, log, started)
    for log, worker in workers.items():
        _wait_for(worker, log, "(Successfully registered) with master")
    return address


def _start_program(name: str, options: list[str], log: Path, started: contextlib.ExitStack) -> subprocess.Popen:
    from pyspark.find_spark_home import _find_spark_home

    launcher = Path(_find_spark_home(), "bin", "spark-class.cmd" if sys.platform == "win32" else "spark-class")
    # Port 0 is any free one. A master's or worker's web page cannot be turned off, so it refuses every request.
    listening = ["--host", LOOPBACK, "--port", "0", "--webui-port", "0"]
    command = [str(launcher), f"org.apache.spark.deploy.{name}", *listening, *options]
    with log.open("wb") as output:
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        process = subprocess.Popen(command, cwd=log.parent, **streams, **processes.DETACHED)
    _end_later(process, started)
    return process


def _end_later(process: subprocess.Popen, started: contextlib.ExitStack) -> None:
    started.enter_context(process)
    started.enter_context(processes.ended_with_us(processes.Family(process.pid)))


def _wait_for(process: subprocess.Popen, log: Path, pattern: str) -> str:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(pattern, log.read_text(encoding="utf-8", errors="replace")):
            return found[1]
        time.sleep(0.1)
    raise _did_not_start(log)


def _did_not_start(log: Path) -> WorkbookError:
    ending = log.read_text(encoding="utf-8", errors="replace").strip()[-1000:]
    return WorkbookError(f"Spark did not start. It needs Java 17 or later: see `java -version`. It said:\n{ending}")
