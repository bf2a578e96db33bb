"""The library as tables, sidecars, folders and a graph."""
