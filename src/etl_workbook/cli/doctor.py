import click


@click.command()
def command() -> None:
    """Check that this computer can run the lessons."""
    from etl_workbook.course.doctor import examine

    problems = 0
    for name, in_order, finding in examine():
        click.echo(f"{'ok' if in_order else 'PROBLEM':9}{name}: {finding}")
        problems += not in_order
    click.echo("Cure the problems above, then run this again." if problems else "Ready. Start with `workbook lab`.")
    raise SystemExit(bool(problems))
