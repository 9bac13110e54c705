"""One short file a source. Each holds its model and a `pipeline`; see docs/toolkit.md."""
