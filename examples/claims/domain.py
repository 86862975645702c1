"""The loop: what may follow from a triage, who must agree, by when, and at what cost."""

from datetime import timedelta
from decimal import Decimal

from langchain_core.language_models import BaseChatModel

from examples.claims.office import Office
from examples.claims.records import Assessment, Assignment, Claim, Desks, Route, Triage
from examples.claims.triage import by_model, by_rules
from firmloop import (
    Approval,
    Budget,
    Domain,
    Escalation,
    Interaction,
    InteractionType,
    NotPerformed,
    Problem,
    Revision,
    SharedBudget,
)

DAILY_FEES_USD = Decimal(10_000)
TWO_APPROVERS_ABOVE_USD = Decimal(10_000)


def obstacle(route: Route, claim: Claim, desks: Desks) -> str | None:
    desk = desks.get(route)
    if desk is None or not desk.handlers:
        return f"the {route} desk has no handler"
    if desk.limit_usd is not None and claim.loss_usd >= desk.limit_usd:
        return f"the {route} desk takes only claims below ${desk.limit_usd:,}"
    return None


def in_place(assignment: Assignment, triage: Triage | None = None) -> bool:
    """No reassignment is pending. A revision that was turned down leaves no triage, and so the old handler."""
    return triage is None or triage == assignment.triage


def settled(assessment: Assessment, payment: str | None = None) -> bool:
    return payment is not None or assessment.payable_usd == 0


def finance(assessment: Assessment) -> Approval:
    quorum = 2 if assessment.payable_usd > TWO_APPROVERS_ABOVE_USD else 1
    return Approval(role="finance", quorum=quorum, exclude_answerers=True, expires=timedelta(days=14))


def build(office: Office, daily_fees_usd: Decimal = DAILY_FEES_USD) -> Domain:
    """`daily_fees_usd` is what all claims together may spend on assignments in one UTC day."""
    fees = SharedBudget("handling-fees", spend=daily_fees_usd, per=timedelta(days=1))
    claims = Domain("claims", task=Claim, goal=settled, budget=Budget(model_calls=20, shared=[fees]))

    @claims.lookup("desks")
    def read_desks() -> Desks:
        return office.desks()

    @claims.generate("triage", editors="supervisor", timeout=timedelta(minutes=2))
    def recommend(task: Claim, model: BaseChatModel | None = None, revision: Revision | None = None) -> Triage:
        dispute, earlier = (revision.reason, revision.earlier.route) if revision else (None, None)
        return by_rules(task, dispute) if model is None else by_model(task, model, dispute, earlier)

    @claims.validate("triage")
    def check_route(triage: Triage, task: Claim, desks: Desks) -> list[Problem]:
        found = obstacle(triage.route, task, desks)
        return [Problem(found, path="route")] if found else []

    # A claim is only ever moved up without a person.
    @claims.repair("triage", attempts=1, when=lambda task, desks: obstacle("specialist", task, desks) is None)
    def move_up(triage: Triage, problems: list[Problem]) -> Triage:
        reason = f"Moved to a specialist by rule: {problems[0].message}. The recommendation was: {triage.reason}"
        return Triage(route="specialist", reason=reason, source="rules")

    @claims.effect(
        "assignment",
        per="triage",
        when=lambda payment=None: payment is None,
        approval=Approval.automatic("The route and the budget allow it."),
        cost=lambda triage, desks: desks[triage.route].fee_usd,
        idempotent=True,
    )
    def assign(task: Claim, triage: Triage, key: str) -> Assignment:
        """Assign the claim to a handler."""
        return office.assign(task.id, triage, key)

    # Taking `triage` makes an assessment stale when the triage is revised, so the new handler gives their own.
    @claims.ask("assessment", when=in_place)
    def assess(task: Claim, assignment: Assignment, triage: Triage | None = None) -> Interaction:
        return Interaction(
            InteractionType.FORM,
            f"Assess claim {task.id} for ${task.loss_usd:,}: {task.description}",
            target={"claim": task, "triage": assignment.triage},
            assignee=assignment.handler,
            remind=assignment.deadline / 2,
            escalate=[Escalation(after=assignment.deadline, role="supervisor")],
            expires=assignment.deadline + timedelta(days=30),
        )

    @claims.validate("assessment")
    def check_amount(assessment: Assessment, task: Claim) -> list[Problem]:
        excess = assessment.payable_usd > task.loss_usd
        return [Problem(f"more than the ${task.loss_usd:,} claimed", path="payable_usd", fix="ask")] if excess else []

    def find_payment(key: str) -> str:
        if receipt := office.find_payment(key):
            return receipt
        raise NotPerformed("The bank has no payment with this key.")

    def payable(assessment: Assessment, assignment: Assignment, triage: Triage | None = None) -> bool:
        return assessment.payable_usd > 0 and in_place(assignment, triage)

    @claims.effect("payment", when=payable, approval=finance, reconcile=find_payment)
    def pay(task: Claim, assessment: Assessment, key: str) -> str:
        """Pay the claim."""
        return office.pay(task.id, assessment.payable_usd, key)

    return claims
