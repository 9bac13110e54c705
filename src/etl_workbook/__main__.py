from etl_workbook import interrupts


def run() -> None:
    interrupts.listen()  # before anything else is imported
    try:
        from etl_workbook.cli import main

        main(prog_name="workbook")
    except KeyboardInterrupt:  # one that came before click was ready for it
        raise SystemExit("Aborted!") from None
    finally:
        interrupts.leave_if_asked()


if __name__ == "__main__":
    run()
