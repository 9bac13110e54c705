"""The checker. `lessons/` holds one file of checks and hints for each lesson, and `support/` what those stand on."""
