"""ETL Workbook: what the notebooks need to run anywhere and check themselves."""
