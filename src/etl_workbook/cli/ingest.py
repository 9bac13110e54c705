"""`workbook ingest`: run a finished pipeline."""

import importlib
import os
import shutil
import time
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import click

from etl_workbook import paths, services
from etl_workbook.cli import _ingest_files

SOURCES = {
    "universities": "Load a snapshot of the world's universities.",
    "countries": "Load a snapshot of the world's countries. Live, it needs RESTCOUNTRIES_API_KEY.",
    "schools": "Load a snapshot of Indonesia's schools, from every page.",
    "persons": "Add a thousand made-up persons.",
}
KEPT_RUNS = 3
ABANDONED_AFTER = 24 * 3600  # seconds


@click.group()
def command() -> None:
    """Load a source, a CSV file or a folder of files into PostgreSQL."""


def source_command(name: str) -> click.Command:
    @click.command(name, help=SOURCES[name])
    @click.option("--url", help="Read this endpoint in place of the default.")
    @click.option(
        "--source",
        type=click.Choice(["practice", "live"], case_sensitive=False),
        help="The practice API (the default) or the real service.",
    )
    @click.option("--from-raw", type=click.Path(path_type=Path), metavar="DIR", help="Load a run's kept answers.")
    @click.option("--allow-shrink", is_flag=True, help="Let the run delete over 10% of the rows, or empty a column.")
    @click.option(
        "--keep-last", is_flag=True, help="Of records in one page that share a key and differ, keep the last."
    )
    def ingest(url: str | None, source: str | None, from_raw: Path | None, allow_shrink: bool, keep_last: bool) -> None:
        if sum(choice is not None for choice in (url, from_raw, source)) > 1 and (from_raw or source != "live"):
            raise click.UsageError("--url, --source and --from-raw each say where to read. Give only one.")
        from etl_workbook import postgres
        from etl_workbook.etl.fetch import Client
        from etl_workbook.etl.loader import recording_failure

        pipeline = replace(importlib.import_module(f"etl_workbook.pipelines.{name}").pipeline, keep_last=keep_last)
        if from_raw:
            click.echo(pipeline.rebuild(from_raw, postgres.default_url(), allow_shrink=allow_shrink))
            return
        with ExitStack() as stack:
            service = "countries_v5" if name == "countries" else name
            is_practice = url is None and source != "live"
            if is_practice:
                from etl_workbook.practice_api import PracticeApi

                url = stack.enter_context(PracticeApi()).url(service)
            url = services.LIVE[service] if url is None else url
            with recording_failure(postgres.default_url(), pipeline.table, pipeline.mode):
                client = Client(countries_key(url, is_practice) if name == "countries" else None)
            raw = paths.home() / "raw" / name / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{os.getpid()}"
            stack.callback(tidy, raw)
            click.echo(pipeline.run(url, postgres.default_url(), raw=raw, client=client, allow_shrink=allow_shrink))

    return ingest


def countries_key(url: str, is_practice: bool) -> str | None:
    from etl_workbook.practice_api import PracticeApi

    key = None if is_practice else services.required_key("countries_v5", url)
    return key or (PracticeApi.key if services.is_loopback(url) else None)


def tidy(raw: Path) -> None:
    """Keep the last few whole extracts. Another run's unfinished one may be in use, so it gets a day."""
    from etl_workbook.etl.folders import MANIFEST

    runs = sorted(raw.parent.glob("2*Z-*"))
    whole = [run for run in runs if (run / MANIFEST).exists()]
    yesterday = f"{datetime.fromtimestamp(time.time() - ABANDONED_AFTER, UTC):%Y%m%dT%H%M%S}"
    abandoned = [run for run in runs if run not in whole and (run == raw or run.name < yesterday)]
    for run in whole[:-KEPT_RUNS] + abandoned:
        shutil.rmtree(run, ignore_errors=True)


for source_name in SOURCES:
    command.add_command(source_command(source_name))
command.add_command(_ingest_files.csv)
command.add_command(_ingest_files.files)
