"""What keeps two clusters apart."""
