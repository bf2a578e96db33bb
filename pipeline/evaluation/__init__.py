"""Scoring groupings against labelled tables and folders."""
