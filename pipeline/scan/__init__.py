"""Finding photos, measuring them in worker processes and storing the results."""
