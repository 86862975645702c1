"""A log of real expense claims, replayed through the expenses example while workers are killed."""
