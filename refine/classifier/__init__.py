"""From evidence to the log-odds that two clusters are one person."""
