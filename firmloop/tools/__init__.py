"""Domains, and the registry that is the only way to a user's function."""
