"""The inbox: pages on which people answer Requests, and operators look after cases."""
