"""Which generators, questions, replies and effects are allowed, and which Results they still need."""

from firmloop.cases.hashing import Ref
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.calls import Performed
from firmloop.cases.state.requests import AsOf, DeclinedApproval, Snapshot
from firmloop.cases.state.results import Version
from firmloop.policy import budgets
from firmloop.policy.effect_terms import Effect
from firmloop.policy.freshness import Freshness, Given
from firmloop.policy.plan import CHOOSER, COMPLETE, Plan, Step

MOST_DECLINED_IN_A_ROW = 5


def effect_of(step: Step) -> Effect:
    assert step.effect is not None
    return step.effect


def candidates(freshness: Freshness) -> list[Step]:
    """List the actions to consider: the next compensation in a cancelled case, and all others in any other."""
    plan, workflow = freshness.plan, freshness.case.workflow
    if not workflow.cancelled:
        return [step for step in plan.actions if not (step.effect and step.effect.compensates)]
    step = workflow.compensating and plan.compensation_for(workflow.compensating.snapshot.result)
    return [step] if step else []


def wanted(freshness: Freshness) -> list[str]:
    """List the Results that the goal, or an action that has yet to run, needs."""
    case, names = freshness.case, list[str]()
    for step in candidates(freshness):
        if has_yet_to_run(freshness, step):
            names += step.when.reads.results if step.when and ruled_out(freshness, step) else step.watches
    if not case.workflow.cancelled:
        names += freshness.plan.goal.reads.results + freshness.plan.briefing.reads.results
        for name, version in case.domain.results.items():
            if version.is_open and not version.accepted:
                names.append(name)
            if version.is_open and (version.feedback or freshness.has_problems(name)):
                names += [each for step in freshness.plan.of("repair", name) for each in step.watches]
    return freshness.dependencies_of(names)


def ruled_out(freshness: Freshness, step: Step) -> bool:
    """Whether a tool's `when=` has all its inputs, and says no."""
    return step.when is not None and all(map(freshness.valid, step.when.reads.needs)) and not freshness.permits(step)


def has_yet_to_run(freshness: Freshness, step: Step) -> bool:
    case = freshness.case
    if step.kind == "say":
        return case.domain.change_count > case.domain.replied_to
    if step.effect:
        return _outstanding(freshness, step)
    version, turn = case.version(step.result), case.domain.turn
    if version is not None and step.result in freshness.established:
        return False
    if step.on_request and not case.domain.user_messages:
        return False
    if turn and step.on_request and len(turn.declined_in_a_row) >= MOST_DECLINED_IN_A_ROW:
        return False
    if turn and step.name in turn.skipped:
        return False
    if version is None or step.repeat or version.revision is not None:
        return True
    return freshness.stale(step.result) or _gets_another_try(case, step, version)


def _gets_another_try(case: CaseState, step: Step, version: Version) -> bool:
    """Whether a generator's version was declined, as a mistyped login is, and the requester has written since."""
    if case.domain.turn is None or version.is_usable:
        return False
    if not step.redrafts:
        return version.fate == "failed"
    is_rejected = any(step.result in each.snapshot.uses for each in case.workflow.rejections)
    seen = case.domain.generations.get(step.name, {}).get("~conversation")
    return not is_rejected and seen != case.domain.user_messages


def is_repeat(case: CaseState, step: Step, value: Ref) -> bool:
    """Whether this message has had its answer to this very proposal."""
    if (turn := case.domain.turn) is None or not step.repeat:
        return False
    fates = {fate for name, ref, fate in turn.declined_in_a_row if (name, ref) == (step.result, value)}
    return "failed" in fates or (step.on_request and (bool(fates) or (step.result, value, "done") in turn.closed))


def earlier_run(freshness: Freshness, step: Step) -> Performed | None:
    """This effect's last success. One recorded under a name that the domain no longer has counts too."""
    performed = freshness.case.workflow.performed
    renamed = (run for name, run in performed.items() if name not in freshness.plan.steps)
    return performed.get(step.name) or next((run for run in renamed if run.snapshot.result == step.result), None)


def repeats(freshness: Freshness, step: Step) -> Performed | None:
    """The earlier run that this one would repeat, because a version that it used has been revised."""
    return freshness.remembered(_repeats, step)


def _repeats(freshness: Freshness, step: Step) -> Performed | None:
    earlier = earlier_run(freshness, step)
    if earlier is None or effect_of(step).compensates:
        return None
    revised = any(version.redo_seq > earlier.seq for version in freshness.judgements(effect_of(step).inputs).values())
    return earlier if revised else None


def run_before_extra(freshness: Freshness, step: Step) -> Performed | None:
    """Return an effect's last run, if it is declared to run no more and an Adapter's own rule runs it again."""
    return None if _outstanding(freshness, step) else earlier_run(freshness, step)


def _outstanding(freshness: Freshness, step: Step) -> bool:
    return freshness.remembered(_is_outstanding, step)


def _is_outstanding(freshness: Freshness, step: Step) -> bool:
    earlier, per = earlier_run(freshness, step), effect_of(step).per
    if effect_of(step).compensates:
        return True
    if per is None:
        return earlier is None or repeats(freshness, step) is not None
    version = freshness.case.version(per)
    if version is None or not version.is_usable:
        return False
    used = earlier.snapshot.results.get(per) if earlier else None
    return used is None or used[0] != version.number or repeats(freshness, step) is not None


def inputs(freshness: Freshness, step: Step) -> Given | None:
    """The valid Results to pass to an action, or None while it must wait for one."""
    return freshness.remembered(_inputs, step)


def _inputs(freshness: Freshness, step: Step) -> Given | None:
    def usable(name: str) -> bool:
        if name == step.result and step.kind != "effect":
            version = freshness.case.version(name)
            return version is not None and version.is_usable
        return freshness.valid(name)

    # Going ahead without an optional input that is being redone would lose it without a word.
    others = (name for name in step.reads.optional if step.result not in (name, *freshness.plan.upstream[name]))
    if any(map(freshness.stale, others)) or not freshness.permits(step):
        return None
    return freshness.inputs(step.reads, usable)


def allowed(freshness: Freshness) -> list[str]:
    """The names of the allowed actions, in the order of declaration, with completion last."""
    steps = [step for step in candidates(freshness) if is_allowed(freshness, step)]
    offered = [] if freshness.case.workflow.awaits_message else narrowed(freshness, steps)
    names = [step.name for step in offered]
    turn = freshness.case.domain.turn
    is_decided = turn is not None and (CHOOSER in turn.skipped or (turn.then_reply and _replies(offered)))
    if (
        not freshness.case.workflow.cancelled
        and not any(step.effect for step in steps)
        and not (is_decided and offered)
        and _goal_holds(freshness)
    ):
        names.append(COMPLETE)
    return names


def narrowed(freshness: Freshness, steps: list[Step]) -> list[Step]:
    """Keep those of a conversation's allowed actions that bring its turn to an answer."""
    plan, case, turn = freshness.plan, freshness.case, freshness.case.domain.turn
    if turn is None:
        return steps

    def has_draft(step: Step) -> bool:
        return any((version := case.version(name)) and version.is_open for name in plan.proposals_for(step))

    if _is_handed_over(freshness):  # Only the last reply keeps the case open, and a message must not start more.
        steps = [step for step in steps if not step.repeat]
    lacking = {name for step in plan.of("effect") if has_draft(step) for name in step.needs}
    questions = [step for step in steps if step.kind == "ask" and step.result in lacking]
    proposed, replies = list(filter(has_draft, steps)) or questions, _replies(steps)
    if CHOOSER in turn.skipped:  # With nobody to choose, the customer must still be able to reach a person.
        to_person = [] if budgets.turn_is_ending(plan, case) else towards_hand_over(plan)
        return [*proposed, *(step for step in steps if step in to_person), *replies][:1]
    if proposed:
        return proposed
    has_had_pick = turn.then_reply and case.workflow.pick not in [step.name for step in steps]
    return replies if replies and (has_had_pick or budgets.turn_is_ending(plan, case)) else steps


def _is_handed_over(freshness: Freshness) -> bool:
    plan, performed = freshness.plan, freshness.case.workflow.performed
    has_run = any(effect_of(step).hands_over and step.name in performed for step in plan.of("effect"))
    return has_run and _goal_holds(freshness)


def _goal_holds(freshness: Freshness) -> bool:
    return not freshness.lacks(freshness.plan.goal.reads.results) and freshness.is_met(freshness.plan.goal)


def _replies(steps: list[Step]) -> list[Step]:
    return [step for step in steps if step.kind == "say"]


def towards_hand_over(plan: Plan, *, but: Snapshot | None = None) -> list[Step]:
    """List the hand-overs and the generators of their inputs, without those that the effect `but` has claimed."""
    tool, taken = (but.tool, set(but.results)) if but else (None, set())
    effects = [step for step in plan.of("effect") if effect_of(step).hands_over and step.name != tool]
    needed = plan.through_lookups(name for step in effects for name in step.reads.needs)
    generators = [step for name in needed if name not in taken for step in plan.of("generate", name)]
    return [*generators, *(step for step in effects if not taken & set(plan.proposals_for(step)))]


def may_run(freshness: Freshness, step: Step) -> bool:
    """Whether an effect is allowed, also as far as cancellation goes."""
    return step.effect is not None and step in candidates(freshness) and is_allowed(freshness, step)


def is_allowed(freshness: Freshness, step: Step) -> bool:
    if not has_yet_to_run(freshness, step) or (given := inputs(freshness, step)) is None:
        return False
    # An optional input that could not be read is not one that is absent.
    if step.kind != "say" and freshness.lacks(step.watches):
        return False
    if step.effect:
        if any(map(freshness.is_invalid, freshness.dependencies_of(step.watches))):
            return False
        earlier = repeats(freshness, step)
        same = earlier and earlier.snapshot.arguments == _arguments(freshness, step, given, earlier.snapshot.as_of)
        return not same and not declined(freshness, step) and not rejection(freshness, step, given)
    if step.kind == "say":
        return True
    if freshness.has_run_on(step, given):
        return False
    return not (step.repeat and _effect_waits_for(freshness, step.result))


def _effect_waits_for(freshness: Freshness, name: str) -> bool:
    if not freshness.is_current(name):
        return False
    for step in candidates(freshness):
        if step.effect and name in freshness.judgements(step.effect.inputs) and _outstanding(freshness, step):
            lacks_input = freshness.permits(step) and inputs(freshness, step) is None
            if lacks_input or is_allowed(freshness, step):
                return True
    return False


def declined(freshness: Freshness, step: Step) -> DeclinedApproval | None:
    """An approval that was not given, while the versions that it was for are still the current ones."""
    declined_approval = freshness.case.workflow.declined.get(step.name)
    if declined_approval is None:
        return None
    then = {name: declined_approval.snapshot.results[name][0] for name in declined_approval.snapshot.uses}
    return declined_approval if freshness.case.basis(then) == then else None


def rejection(freshness: Freshness, step: Step, given: Given) -> DeclinedApproval | None:
    """An earlier rejection of these very arguments."""
    if effect_of(step).compensates:
        return None
    dated, made = effect_of(step).dated_arguments, None
    for declined_approval in freshness.case.workflow.rejections:
        then = declined_approval.snapshot
        if then.result != step.result:
            continue
        # Making the arguments anew for every rejection would cost their number times the conversation's length.
        if made and dated is not None and any(then.arguments.get(name) != made[name] for name in made.keys() - dated):
            continue
        if (made := _arguments(freshness, step, given, then.as_of)) == then.arguments:
            return declined_approval
    return None


def rejected_again(freshness: Freshness) -> tuple[Step, DeclinedApproval] | None:
    """An effect whose new inputs come to arguments that were rejected before."""
    if freshness.case.workflow.rejections:
        for step in candidates(freshness):
            ready = step.effect and _outstanding(freshness, step) and not declined(freshness, step)
            given = inputs(freshness, step) if ready else None
            if given is not None and (declined_approval := rejection(freshness, step, given)):
                return step, declined_approval
    return None


def _arguments(freshness: Freshness, step: Step, given: Given, as_of: AsOf) -> dict[str, Ref]:
    now = effect_of(step).arguments(freshness.context, given, as_of)
    return {name: freshness.context.put_payload(body) for name, body in now.items()}
