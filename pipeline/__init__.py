"""The application: library, scanning, command line, review page, import, export and evaluation."""
