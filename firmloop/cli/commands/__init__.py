"""The commands, in one module for each panel of `--help`."""
