import click


@click.command()
@click.argument("lessons", nargs=-1)
@click.option(
    "--seed",
    type=click.IntRange(0),
    default=1,
    help="For the checks' inputs, where 0 is the one that learners get. With --mutants, for choosing the sample.",
)
@click.option("--mutants", is_flag=True, help="Damage each right answer in small ways, which its check must notice.")
@click.option("--exercise", "exercises", multiple=True, metavar="NAME", help="With --mutants: only this exercise.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="With --mutants: only so many, in all.")
def command(lessons: tuple[str, ...], seed: int, mutants: bool, exercises: tuple[str, ...], sample: int | None) -> None:
    """Prove that blanks fail, right answers pass and each mistake is recognised."""
    from etl_workbook.course import catalog
    from etl_workbook.publishing import execution, verify
    from etl_workbook.publishing.mutants import proving

    if (exercises or sample) and not mutants:
        raise click.UsageError("--exercise and --sample choose among mutants. Add --mutants.")
    entries = catalog.current().select(lessons)
    known = [name for entry in entries for name in entry.exercises]
    if unknown := [name for name in exercises if name not in known]:
        raise click.UsageError(f"There is no exercise {unknown[0]}. Choose from: {', '.join(known)}.")
    entries = [entry for entry in entries if not exercises or set(exercises) & set(entry.exercises)]
    proofs = proving.prepare(entries, exercises, sample or 0, seed) if mutants else list(map(verify.prepare, entries))

    def prove(proof: verify.Proof | proving.Report) -> verify.Proof | proving.Report:
        return proving.prove(proof) if isinstance(proof, proving.Report) else verify.prove(proof, seed)

    with execution.server_for_run(), execution.side_by_side() as pool:
        for proof in pool.map(prove, proofs):
            status = "failed" if proof.problems else "skipped" if proof.skipped else "proved"
            click.echo(f"{status:8}{proof.entry.name} ({proof.skipped or proof.summary})")
            for problem in proof.problems:
                click.echo(problem)
    raise SystemExit(any(proof.problems for proof in proofs))
