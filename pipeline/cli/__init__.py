"""The command line."""

from facekin.pipeline.cli.app import main

__all__ = ["main"]
