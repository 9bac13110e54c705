"""Grade a folder of submitted notebooks. See docs/grading.md."""
