import click


@click.command()
@click.argument("lessons", nargs=-1)
def command(lessons: tuple[str, ...]) -> None:
    """Show which exercises are right, and what to do next.

    Lists each exercise of the lessons that you name or are partway through.
    """
    from etl_workbook.course import catalog, progress

    for entry in catalog.select(lessons):
        verdicts = progress.verdicts(entry)
        states = list(verdicts.values())
        counts = [f"{states.count(state)} {state}" for state in ("right", "not yet", "not tried") if state in states]
        click.echo(f"{entry.name:56}{', '.join(counts)}")
        if lessons or set(states) not in ({"right"}, {"not tried"}):
            for name, verdict in verdicts.items():
                click.echo(f"    {verdict:11}{name}")
    if upcoming := progress.next_up():
        click.echo(f"\nNext: {upcoming[1]} in {upcoming[0].label.lower()}. `workbook lab` opens it.")
    else:
        click.echo("\nEvery exercise is right. Next: a pipeline of your own.")
