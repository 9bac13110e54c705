"""The pages that `workbook run` writes: a book that reads offline. See docs/site.md."""
