"""The vocabulary, the events, and the folds into the two sessions. Nothing here does I/O."""
