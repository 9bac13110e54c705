"""Read the other formats in which people save tables, by the CSV reader's rules. See docs/folders-of-files.md."""
