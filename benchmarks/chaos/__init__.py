"""Real processes, killed and frozen while they work, and judged from the logs of the parties outside them."""
