"""One photo or video in, measurements out."""
