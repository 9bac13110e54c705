"""Keep a submission away from everything that is not its own. See docs/isolation.md."""
