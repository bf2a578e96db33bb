"""What scans measured. All of it can be measured again from the files."""
