"""What a run of payments came to."""

from collections import Counter

from benchmarks.chaos.checker import recoveries
from benchmarks.chaos.journal import Logs, having


def figures(logs: Logs) -> dict[str, object]:
    kinds = {line["case"]: line["task"]["kind"] for line in having(logs["clients"], method="start", domain="payments")}
    acknowledged = having(logs["clients"], event="acknowledged")
    return {
        "Cases": Counter(line["status"] for line in logs["endings"]),
        "Payments": Counter(kinds.get(line["case"]) for line in logs["receivers"]),
        "Purchases paid": len(having(logs["orders"], event="paid")),
        "Payments by release": Counter(line["release"] for line in logs["receivers"]),
        "Repeated keys that the idempotent receiver ignored": len(logs["repeats"]),
        "Hung calls that went on at last": Counter(line["place"] for line in logs["woken"]),
        "Model calls": len(logs["model"]),
        "Acknowledged calls": Counter(line["method"] for line in acknowledged),
        "Refused calls": Counter(line["error"] for line in having(logs["clients"], event="refused")),
        "Recoveries": recoveries(logs),
        "As in docs/reference/evidence.md": _table(logs),
    }


def _table(logs: Logs) -> str:
    faults = Counter(line["kind"] for line in logs["faults"])
    columns = {
        "Cases": len(logs["endings"]),
        "Kills": faults["kill"],
        "Freezes": faults["freeze"],
        "Hangs": faults["hang"],
        "Database crashes": faults["restart"],
        "Failovers": faults["failover"],
        "Refused calls": len(having(logs["clients"], event="refused")),
        "Unknown outcomes": recoveries(logs)["effect_unknown"],
        "Payments": len(logs["receivers"]) + len(having(logs["orders"], event="paid")),
    }
    return f"\n| {' | '.join(columns)} |\n| {' | '.join(f'{count:,}' for count in columns.values())} |"
