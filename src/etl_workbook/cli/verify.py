import click


@click.command()
@click.argument("lessons", nargs=-1)
@click.option(
    "--seed", type=click.IntRange(0), default=1, help="For the checks' inputs. 0 is the one that learners get."
)
def command(lessons: tuple[str, ...], seed: int) -> None:
    """Prove that blanks fail, right answers pass and each mistake is recognised."""
    from etl_workbook.course import catalog
    from etl_workbook.publishing import execution, verify

    proofs = [verify.prepare(entry) for entry in catalog.current().select(lessons)]
    with execution.server_for_run(), execution.side_by_side() as pool:
        for proof in pool.map(lambda proof: verify.prove(proof, seed), proofs):
            status = "failed" if proof.problems else "skipped" if proof.skipped else "proved"
            counts = f"exercises: {len(proof.entry.exercises)}, answers tried: {len(proof.answers)}"
            click.echo(f"{status:8}{proof.entry.name} ({proof.skipped or counts})")
            for problem in proof.problems:
                click.echo(problem)
    raise SystemExit(any(proof.problems for proof in proofs))
