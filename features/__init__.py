"""One photo in, measurements out."""
