"""What every node builds on: a run and its commits, calls and their leases, and taking in commands."""
