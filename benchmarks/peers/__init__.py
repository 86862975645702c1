"""Times Firmloop beside the tools that a user would otherwise pick. Run `python -m benchmarks.peers --help`."""
