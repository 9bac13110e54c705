"""Find a course, start a lesson, and look after a learner's work."""
