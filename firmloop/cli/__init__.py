"""The `firmloop` command."""

from firmloop.cli.app import main

__all__ = ["main"]
