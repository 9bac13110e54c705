"""Load the list of the world's universities into PostgreSQL, and build the models on it."""
