"""Time the same work through each interface, and on large inputs, and print the figures as Markdown."""

from benchmarks.harness import command
from benchmarks.interfaces import cases, conversation, datafix, startup
from benchmarks.interfaces.ways import WAYS

PARTS = {
    "gated": cases.gated,
    "large": cases.large,
    "conversation": conversation.tables,
    "startup": startup.tables,
    "datafix": datafix.tables,
}
SIZES = {
    "--repeats": (51, 1, "the most calls behind a median; slow calls get fewer"),
    "--result-kib": (5120, 1, "the size of a large Result"),
    "--turns": (500, 2, "turns in the conversation"),
    "--rows": (100_000, 1, "rows that datafix changes, in a table 20 times as long, of about 540 bytes a row"),
}

if __name__ == "__main__":
    command("interfaces", __doc__, PARTS, SIZES, {"--interfaces": WAYS})
