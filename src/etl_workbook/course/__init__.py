"""The course as a whole: start a lesson, and build, run, hand out and grade the notebooks."""
