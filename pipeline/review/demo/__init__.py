"""A simulated album of drawn faces, on which the review page can be tried with no download."""
