"""Time long cases, parked cases, searches, a crowd of cases and two workers, and print the figures as Markdown."""

from benchmarks.harness import command
from benchmarks.scale import crowd, finding, length, parked, workers

PARTS = {
    "length": length.tables,
    "parked": parked.tables,
    "finding": finding.tables,
    "crowd": crowd.tables,
    "workers": workers.tables,
}
SIZES = {
    "--steps": (200, 2, "steps in the short case; the long one has ten times as many"),
    "--few": (100, 1, "parked cases in the small store"),
    "--parked": (100_000, 1, "parked cases in the large store"),
    "--at-once": (1000, 1, "cases in the crowd"),
    "--wait-ms": (1000, 1, "how long each model call of the crowd takes"),
    "--due": (600, 2, "cases that the workers find due"),
    "--rounds": (3, 1, "trials of one worker and of two"),
    "--repeats": (31, 1, "the most calls behind a median; slow calls get fewer"),
}

if __name__ == "__main__":
    command("scale", __doc__, PARTS, SIZES)
