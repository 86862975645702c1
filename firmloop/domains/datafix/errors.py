"""The ways a run goes wrong. What each means for a case depends on the step, so the domain translates them."""


class BadStatement(Exception):
    """The statement is at fault, and another statement might work."""


class Unavailable(Exception):
    """The database cannot be used, whatever the statement. Nothing was changed."""

    def __init__(self, message: str, *, passing: bool = False) -> None:
        super().__init__(message)
        self.passing = passing


class CommitInDoubt(Exception):
    """COMMIT failed in a way that does not say whether the change reached the disk."""
