"""Which generators, questions, replies and effects are allowed, and which Results they still need."""

from firmloop.cases.sessions import Frozen, Performed, Refusal
from firmloop.policy.plan import COMPLETE, Effect, Step
from firmloop.policy.standing import Given, Standing


def terms(step: Step) -> Effect:
    assert step.effect is not None
    return step.effect


def candidates(standing: Standing) -> list[Step]:
    """A cancelled case may only compensate, and no other case may."""
    plan, work = standing.plan, standing.case.workflow
    if not work.cancelled:
        return [step for step in plan.actions if not (step.effect and step.effect.compensates)]
    step = work.compensating and plan.compensation_for(work.compensating.snapshot.result)
    return [step] if step else []


def wanted(standing: Standing) -> list[str]:
    """The Results that something still to come needs."""
    case, names = standing.case, list[str]()
    for step in candidates(standing):
        if _to_come(standing, step):
            names += step.when.reads.results if step.when and ruled_out(standing, step) else step.watches
    if not case.workflow.cancelled:
        names += standing.plan.goal.reads.results
        for name, version in case.domain.results.items():
            if version.is_open and not version.accepted:
                names.append(name)
            if version.is_open and (version.feedback or standing.has_problems(name)):
                names += [each for step in standing.plan.of("repair", name) for each in step.watches]
    return standing.behind(names)


def ruled_out(standing: Standing, step: Step) -> bool:
    """Its `when=` has all that it needs, and says no."""
    return step.when is not None and all(map(standing.valid, step.when.reads.needs)) and not standing.permits(step)


def _to_come(standing: Standing, step: Step) -> bool:
    case = standing.case
    if step.kind == "say":
        return case.domain.news > case.domain.replied_to
    if step.effect:
        return _outstanding(standing, step)
    version = case.version(step.result)
    return version is None or step.repeat or version.revision is not None or standing.stale(step.result)


def earlier_run(standing: Standing, step: Step) -> Performed | None:
    """This effect's last success. One recorded under a name that the domain no longer has counts too."""
    performed = standing.case.workflow.performed
    renamed = (run for name, run in performed.items() if name not in standing.plan.steps)
    return performed.get(step.name) or next((run for run in renamed if run.snapshot.result == step.result), None)


def repeats(standing: Standing, step: Step) -> Performed | None:
    """The earlier run that this one would repeat, because a version that it used has been revised."""
    earlier = earlier_run(standing, step)
    if earlier is None or terms(step).compensates:
        return None
    revised = any(version.redoes > earlier.seq for version in standing.judgements(terms(step).inputs).values())
    return earlier if revised else None


def _outstanding(standing: Standing, step: Step) -> bool:
    earlier, per = earlier_run(standing, step), terms(step).per
    if terms(step).compensates:
        return True
    if per is None:
        return earlier is None or repeats(standing, step) is not None
    version = standing.case.version(per)
    if version is None or not version.stands:
        return False
    used = earlier.snapshot.results.get(per) if earlier else None
    return used is None or used[0] != version.number or repeats(standing, step) is not None


def inputs(standing: Standing, step: Step) -> Given | None:
    """The valid Results to pass to an action, or None while it must wait for one."""

    def usable(name: str) -> bool:
        if name == step.result and step.kind != "effect":
            version = standing.case.version(name)
            return version is not None and version.stands
        return standing.valid(name)

    # Going ahead without an optional input that is being redone would lose it without a word.
    others = (name for name in step.reads.optional if step.result not in (name, *standing.plan.upstream[name]))
    if any(map(standing.stale, others)) or not standing.permits(step):
        return None
    return standing.inputs(step.reads, usable)


def allowed(standing: Standing) -> list[str]:
    """The names of the allowed actions, in the order of declaration, with completion last."""
    steps = [step for step in candidates(standing) if is_allowed(standing, step)]
    names = [] if standing.case.workflow.awaits_message else [step.name for step in steps]
    if (
        not standing.case.workflow.cancelled
        and not any(step.effect for step in steps)
        and standing.holds(standing.plan.goal)
    ):
        names.append(COMPLETE)
    return names


def is_allowed(standing: Standing, step: Step) -> bool:
    if not _to_come(standing, step) or (given := inputs(standing, step)) is None:
        return False
    if step.effect:
        if any(map(standing.objects, standing.behind(step.watches))):
            return False
        earlier = repeats(standing, step)
        same = earlier and _same_arguments(standing, step, given, earlier.snapshot.arguments, earlier.snapshot.frozen)
        return not same and not declined(standing, step) and not rejection(standing, step, given)
    if step.kind == "say":
        return True
    if standing.case.domain.generations.get(step.name) == standing.basis(step, given):
        return False
    return not (step.repeat and _effect_waits_for(standing, step.result))


def _effect_waits_for(standing: Standing, name: str) -> bool:
    if not standing.present(name):
        return False
    for step in candidates(standing):
        if step.effect and name in standing.judgements(step.effect.inputs) and _outstanding(standing, step):
            lacks_input = standing.permits(step) and inputs(standing, step) is None
            if lacks_input or is_allowed(standing, step):
                return True
    return False


def declined(standing: Standing, step: Step) -> Refusal | None:
    """An approval that was not given, while the versions that it was for are still the current ones."""
    refusal = standing.case.workflow.declined.get(step.name)
    if refusal is None:
        return None
    then = {name: refusal.snapshot.results[name][0] for name in refusal.snapshot.uses}
    return refusal if standing.case.basis(then) == then else None


def rejection(standing: Standing, step: Step, given: Given) -> Refusal | None:
    """An earlier rejection of these very arguments."""
    if terms(step).compensates:
        return None
    for refusal in standing.case.workflow.rejections:
        then = refusal.snapshot
        if then.result == step.result and _same_arguments(standing, step, given, then.arguments, then.frozen):
            return refusal
    return None


def rejected_again(standing: Standing) -> tuple[Step, Refusal] | None:
    """An effect whose new inputs come to arguments that were rejected before."""
    if standing.case.workflow.rejections:
        for step in candidates(standing):
            ready = step.effect and _outstanding(standing, step) and not declined(standing, step)
            given = inputs(standing, step) if ready else None
            if given is not None and (refusal := rejection(standing, step, given)):
                return step, refusal
    return None


def _same_arguments(standing: Standing, step: Step, given: Given, then: dict[str, str], frozen: Frozen) -> bool:
    now = terms(step).arguments(standing.facts, given, frozen)
    return then == {name: standing.facts.keep(body) for name, body in now.items()}
