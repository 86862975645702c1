"""Saying why nothing is allowed."""

from collections.abc import Iterator

from firmloop.cases.views import problems_view
from firmloop.policy import actions
from firmloop.policy.facts import read_json
from firmloop.policy.standing import Standing


def why_stuck(standing: Standing, wanted: list[str]) -> str:
    reasons = [*_results(standing, wanted)] or [*_tools(standing)] or ["every tool has run, and the goal does not hold"]
    return f"Nothing is allowed: {'; '.join(reasons).rstrip('.')}."


def _results(standing: Standing, wanted: list[str]) -> Iterator[str]:
    facts, content = standing.facts, standing.case.domain
    for name, version in content.results.items():
        if not version.stands:
            yield f"{name} was {version.fate}: {read_json(facts, version.fate_reason)}"
        elif version.revision is not None:
            yield f"no generator can revise {name} now"
        elif name in wanted and not version.is_judgement:
            for check in standing.verdicts(name).values():
                yield from (
                    f"{name}: {each}" for each in problems_view(check.problems, facts.read) if each.fix != "warn"
                )
    for reading in content.readings.values():
        if reading.invalid and not reading.invalid.basis:
            yield from (f"{reading.tool}: {each}" for each in problems_view(reading.invalid.problems, facts.read))


def _tools(standing: Standing) -> Iterator[str]:
    for step in actions.candidates(standing):
        needs = (step.reads | step.when.reads if step.when else step.reads).needs
        if step.effect and (refusal := actions.declined(standing, step)):
            yield f"{step.name} was {refusal.fate}: {read_json(standing.facts, refusal.reason)}"
        elif standing.valid(step.result):
            continue
        elif actions.ruled_out(standing, step):
            yield f"{step.name} is ruled out by when="
        elif lacks := [name for name in needs if not standing.valid(name)]:
            yield f"{step.name} lacks {', '.join(lacks)}"
        elif standing.present(step.result):
            yield f"{step.result} cannot be validated, as a validator lacks an input"
        else:
            yield f"{step.name} {_IDLE.get(step.kind, 'rests on something that is not valid, or was rejected before')}"


_IDLE = {"generate": "proposed nothing", "ask": "got no answer before it expired"}
