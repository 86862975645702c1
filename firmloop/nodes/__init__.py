"""The Loop's nodes, each a plain function in a file of its name. `wiring.py` says how they connect."""
