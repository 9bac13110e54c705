"""`workbook api`: serve the practice API alone."""

import time
from contextlib import suppress
from pathlib import Path

import click


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Port on 127.0.0.1. By default, any free one.")
@click.option(
    "--data",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Serve universities.json, countries.json and schools.json from this folder.",
)
@click.option("--schools", type=click.IntRange(0), default=5000, show_default=True, help="How many schools to make up.")
@click.option("--seed", type=int, default=0, show_default=True, help="Another seed makes up other schools and persons.")
def command(port: int, data: Path | None, schools: int, seed: int) -> None:
    """Serve the practice API until Ctrl-C."""
    from etl_workbook.practice_api import PracticeApi

    with suppress(KeyboardInterrupt), PracticeApi(seed=seed, data=data, port=port, schools=schools) as api:
        # Made before the address is shown, so that a first request does not wait for millions of them.
        api.prepare("schools")
        click.echo(api.base_url)
        for name, service in api.services.items():
            click.echo(f"  {name:<13} {'practice data' if service.made_up else 'your file':<14} {api.url(name)}")
        click.echo(f"countries needs ?fields=name,cca3. countries_v5 needs 'Authorization: Bearer {api.key}'.")
        click.echo("Press Ctrl-C to stop.")
        while True:
            time.sleep(3600)
