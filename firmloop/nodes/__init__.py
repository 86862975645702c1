"""The graph's nodes. Each works from the ledger, and is safe to enter at any time, with any state, twice at once."""
