"""What listings, the page, search and the exports read."""
