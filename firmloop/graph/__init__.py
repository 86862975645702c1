"""The graph that drives every case: its state, its wiring, and its way in."""
