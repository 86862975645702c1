"""What people did with recorded proposals, and what other rules or another model would have done."""
