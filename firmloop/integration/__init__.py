"""Cases inside a user's own graph: who is calling, the interrupts that show a case, and the answers to them."""
