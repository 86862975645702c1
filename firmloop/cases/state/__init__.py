"""The records that a case's two sessions are made of. `sessions.py` says how they are stored."""
