"""What happened in a run: in figures, and line by line for when it fails."""


def figures(simulation):
    """One name for each thing that happened: in the world, to people's calls, and in the audit."""
    journal = simulation.world.journal
    ops = [name for each in journal if each.kind == "op" for name in (f"op {each.action}", each.outcome)]
    events = [f"event {event['kind']}" for each in journal if each.kind == "trail" for event in each.events]
    return ["runs", *["cases"] * len(simulation.cases), *(each.kind for each in journal), *ops, *events]


def account(simulation):
    lines = [
        " ".join(f"{name}={value}" for name, value in vars(each).items() if value is not None)[:260]
        for each in simulation.world.journal
        if each.kind not in ("seen", "trail")
    ]
    for case_id in filter(simulation.people.get, simulation.cases):
        events = simulation.people.reader.events(case_id)
        lines.append(
            f"{case_id}: " + ", ".join(f"{each.kind} {each.data.get('tool') or ''}".strip() for each in events)
        )
    return "\n".join(lines)
