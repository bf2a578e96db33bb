"""Arrays in, people out."""
