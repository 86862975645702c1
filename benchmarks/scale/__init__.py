"""How Firmloop's costs grow with long cases, parked cases, concurrent cases and workers."""
