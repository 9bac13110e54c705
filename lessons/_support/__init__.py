"""What the checks stand on: made-up data, scratch tables, and rigs that run an answer. No exercise is here."""
