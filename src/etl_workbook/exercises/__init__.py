"""The checker, and in `lessons/` one file of checks and hints for each lesson."""
