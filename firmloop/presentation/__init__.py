"""Values, diffs and times as people read and type them: the same in a terminal and on a page."""
