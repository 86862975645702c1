"""What may happen next, as a pure function of recorded facts. No I/O, and no clock."""
