"""Looking after a store: verifying, exporting, replaying, erasing and pruning its cases, and watching them run."""
