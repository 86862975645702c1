"""Domains that ship with Firmloop."""
