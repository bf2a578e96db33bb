"""Face-only methods to compare with, and the DBSCAN study."""
