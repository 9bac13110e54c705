from pathlib import Path

import click


@click.command()
@click.argument("lessons", nargs=-1)
@click.option("-p", "--parameter", "given", nargs=2, multiple=True, metavar="NAME VALUE", help="Set a parameter.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default="runs", show_default=True)
def command(lessons: tuple[str, ...], given: tuple[tuple[str, str], ...], out: Path) -> None:
    """Run the solved notebooks, and save them as pages to read."""
    from collections import Counter

    from etl_workbook.course import catalog
    from etl_workbook.publishing import execution, jobs
    from etl_workbook.publishing.site.book import Site

    entries = catalog.current().select(lessons)
    planned = jobs.plan(entries, dict(given))
    if not any(entry.has_solutions for entry in entries):
        click.echo("This copy holds no solutions, so the lessons run with blank exercises. Your own work is not used.")
    pages = Site(out, entries)
    counts: Counter[str] = Counter()
    with execution.running(planned, keep=bool(dict(given).get("database"))) as runs:
        pages.begin()  # while the first lessons run
        for run in runs:
            pages.add(run)
            counts[run.status] += 1
            click.echo(f"{run.status:8}{run.entry.name} ({run.seconds:.1f} s)")
            if run.status == "skipped":
                click.echo(run.reason)
            elif run.status == "failed":
                click.echo(f"It stopped at {run.reason}\nSee that cell: {pages.address_of_failure(run)}")
                click.echo(f"The notebook, as far as it ran: {out / run.entry.notebook}")
    click.echo(f"{', '.join(f'{count} {status}' for status, count in counts.items())}. To read: {out / 'index.html'}")
    raise SystemExit(bool(counts["failed"]))
