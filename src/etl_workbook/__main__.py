from etl_workbook.cli import main

main(prog_name="workbook")
