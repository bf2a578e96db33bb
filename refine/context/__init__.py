"""Shots, clocks, scenes and events, and the clusters and pairs that are looked up in them."""
