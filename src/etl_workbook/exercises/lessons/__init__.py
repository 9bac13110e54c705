"""Each module holds a lesson's `Parameters` and its exercises."""
