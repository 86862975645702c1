"""The simulation as a Hypothesis state machine: which moves there are, and how often each is made."""

from contextlib import ExitStack, contextmanager

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

from tests.simulation import instalments, reports
from tests.simulation.calm import calm, check_folds
from tests.simulation.conversations import Conversations
from tests.simulation.fleet import SLOTS
from tests.simulation.people import CROWD
from tests.simulation.purchases import SCOPES, Purchases
from tests.simulation.refunds import Refunds
from tests.simulation.terms import (
    DAY,
    HOUR,
    HUMAN,
    LEASE,
    MINUTE,
    NEWER,
    OUTSIDER,
    REQUESTER,
    YESES,
    Process,
    Release,
    Shape,
    Terms,
)
from tests.simulation.ways_in import BREAKPOINTS, TRICKS, WAYS
from tests.simulation.world import MOODS


def one_of(*values):
    """A value given twice comes twice as often, and failures shrink towards the first."""
    return st.sampled_from(values)


seldom = one_of(False, False, False, True)
terms = st.builds(
    Terms,
    rule=one_of("finance", "quorum", "requester", "automatic", "threshold"),
    idempotent=st.booleans(),
    reconciles=st.booleans(),
    escalates=seldom,
    backoff=one_of(0, MINUTE),
)
releases = st.builds(
    Release, **dict.fromkeys(("bumps_version", "needs_quorum", "has_cap", "idempotent", "reconciles"), st.booleans())
)
shapes = st.builds(
    Shape,
    pay=terms,
    notify=st.none() | terms,
    undo=st.none() | terms,
    release=st.none() | releases,
    notify_needs_receipt=st.booleans(),
    question=one_of(None, None, "required", "optional"),
    fix=one_of("repair", "repair", "ask", "deny", "warn"),
    repairs=one_of(2, 0),
    spend=one_of(None, None, 150),
    shared_spend=one_of(None, None, 150),
    model_calls=one_of(50, 50, 3),
    **dict.fromkeys(("screens", "reviews", "two_drafters", "converses", "reconsiders", "deadline"), seldom),
)
purchase_shapes = st.builds(
    Shape,
    pay=st.builds(
        Terms,
        roles=one_of(("finance",), ("finance", "support"), ("support", "director", "finance")),
        **dict.fromkeys(("ordered", "idempotent", "reconciles"), st.booleans()),
    ),
    process=st.builds(
        Process,
        concurrency=one_of(None, None, 1, 2),
        due_date=seldom,
        **dict.fromkeys(("signal", "confirmation", "exclusive"), st.booleans()),
    ),
    spend=one_of(None, None, 150),
    tenants=one_of((None, None), ("acme", "acme"), ("acme", "zeta"), ("acme", None)),
)
conversation_shapes = st.builds(
    Shape,
    pay=st.builds(Terms, idempotent=seldom, reconciles=seldom, backoff=one_of(0, MINUTE)),
    converses=st.just(True),
)
_AT_A_COMMIT = ("before committing effect_", "after committing effect_", "committing approved")
_IN_THE_EFFECT = ("inside pay", "leaving pay")
at_the_effect = st.one_of(
    st.tuples(one_of("freeze", "crash"), one_of("before calling pay", *_IN_THE_EFFECT, *_AT_A_COMMIT)),
    st.tuples(st.just("hang"), one_of(*_IN_THE_EFFECT)),
    st.tuples(one_of("outage", "failover"), one_of(*_AT_A_COMMIT[:2])),
)
at_any_point = st.tuples(one_of("crash", "freeze", "hang", "outage", "failover"), one_of(*range(1, 16)))
in_any_tool = st.tuples(st.just("hang"), one_of("inside", "inside draft", "inside chooser", "inside statement"))
mishaps = one_of(st.none(), st.none(), at_any_point, at_any_point, at_the_effect, in_any_tool).flatmap(lambda it: it)
_OF_A_PROCESS = ("children_started", "children_ended", "turn_taken", "key_held", "signalled", "confirmed")
in_a_process = st.none() | st.tuples(
    one_of("crash", "freeze", "outage", "failover"), one_of(1, 2, 3, 4, *_OF_A_PROCESS)
)
workers, cases, nodes = st.integers(0, SLOTS - 1), st.integers(0, 5), st.integers(1, 4)
anywhere = {"worker": workers, "mishap": mishaps}
on_a_case = {"case": cases, **anywhere}
by_any_way = {"via": one_of("runtime", "runtime", *WAYS), "nodes": nodes, **on_a_case}
anyone = one_of(*CROWD)
moods = st.one_of(
    [st.tuples(st.just(part), st.lists(one_of(*each), min_size=1, max_size=3)) for part, each in MOODS.items()]
)
bank_moods = st.lists(one_of(*MOODS["bank"]), max_size=3)
waits = one_of(LEASE, LEASE, 0, MINUTE, HOUR, DAY + 2 * HOUR, 3 * DAY)
stumbles = {"mishap": at_the_effect, "leases": one_of(1, 2, 3, 5, 0), "bank": bank_moods, "deploys": st.booleans()}
hurries = {**stumbles, "on_the_way": in_a_process}
texts = one_of("refund, I am ann", "refund, I am bo", "hello", "yes", HUMAN)
hurried_turns = {"mishap": st.none() | at_the_effect, "bank": bank_moods, "then": st.none() | texts}
openings = {
    "bank": bank_moods,
    "mood": st.none() | moods,
    "mishap": mishaps,
    # Later on, other moves have often ended the case before it gets to an effect.
    "stumble": st.none() | st.fixed_dictionaries(stumbles),
}


def move(name, when=lambda simulation: True, **arguments):
    """A rule that makes the Simulation's move of this name."""

    def make(self, **given):
        with self.judged():
            getattr(self.simulation, name)(**given)

    make.__name__ = name
    return precondition(lambda self: when(self.simulation))(rule(**arguments)(make))


def is_deployed(simulation):
    return NEWER in simulation.fleet.codes


class Machine(RuleBasedStateMachine):
    """The moves for any domain."""

    def __init__(self, new_store, tally):
        super().__init__()
        self.new_store, self.tally = new_store, tally
        self.open, self.simulation, self.sound = ExitStack(), None, False

    def set_up(self, simulation_class, shape, bank, mood, mishap, stumble):
        self.simulation = simulation_class(shape, self.open.enter_context(self.new_store()))
        self.open.callback(self.simulation.close)
        with self.judged():
            self.simulation.upset(("bank", bank))
            self.simulation.upset(mood or ("bank", []))
            self.simulation.start(mishap=mishap)
            if stumble:
                self.simulation.stumble(**stumble)

    start = move("start", case=st.integers(0, 1), **anywhere)
    agree = move("agree", **by_any_way)
    disagree = move("disagree", stance=one_of("no", "other"), **by_any_way)
    stumble = move("stumble", case=cases, **stumbles)
    answer = move(
        "answer", stance=one_of("yes", "yes", "no", "other"), by=anyone, old=st.none() | st.integers(0, 8), **by_any_way
    )
    retry = move("retry", by=one_of("olga", "olga", "ann", "mallory"), raises=seldom, **on_a_case)
    cancel = move("cancel", by=one_of("ann", "olga", "bo"), **by_any_way)
    intrude = move("intrude", after=one_of(LEASE, 0), persists=seldom, via=one_of(*WAYS), case=cases, worker=workers)
    step = move("step", via=one_of(*BREAKPOINTS, "drained"), nodes=nodes, **on_a_case)
    meddle = move(
        "meddle",
        trick=one_of(*TRICKS),
        node=one_of("execute", "approval", "generate", "policy", "lookup", "validate", "wait"),
        **on_a_case,
    )
    deploy = move("deploy", when=lambda simulation: simulation.shape.release and not is_deployed(simulation))
    rollback = move("rollback", when=is_deployed, by=one_of("olga", "olga", "mallory"), worker=workers)
    tick = move("tick", after=waits, **anywhere)
    thaw = move("thaw", when=lambda simulation: simulation.fleet.frozen, **anywhere)
    end_hang = move("end_hang", when=lambda simulation: simulation.fleet.hung, returns=st.booleans(), worker=workers)
    upset = move("upset", mood=moods)
    shop = move("shop", paid=one_of(500, 400, 50), account=one_of("A", "B"), flagged=seldom)

    @contextmanager
    def judged(self):
        self.sound = False
        try:
            yield
            self.simulation.check()
            check_folds(self.simulation)
        except Exception as error:
            error.add_note(reports.account(self.simulation))
            raise
        self.sound = True

    def teardown(self):
        with self.open:
            if self.sound:
                with self.judged():
                    calm(self.simulation)
                self.tally.update(reports.figures(self.simulation))


class RefundMachine(Machine):
    @initialize(shape=shapes, **openings)
    def begin(self, shape, **opening):
        self.set_up(Refunds, shape, **opening)

    edit = move("edit", by=one_of("sam", "olga", "cy") | anyone, cents=one_of(100, 20, 9000), **by_any_way)
    change_method = move("change_method", method=one_of("voucher", "card"), **by_any_way)
    revise = move("revise", by=one_of("olga", "olga", "bo"), **by_any_way)
    send = move("send", by=one_of("ann", "ann", "bo", "mallory"), **by_any_way)


class InstalmentMachine(Machine):
    @initialize(**openings)
    def begin(self, **opening):
        self.set_up(instalments.Invoices, instalments.SHAPE, **opening)

    pass_time = move("pass_time", seconds=one_of(30 * DAY, 29 * DAY))


class PurchaseMachine(Machine):
    @initialize(shape=purchase_shapes, mishap=in_a_process, hurry=st.none() | st.fixed_dictionaries(hurries))
    def begin(self, shape, mishap, hurry):
        self.set_up(Purchases, shape, bank=[], mood=None, mishap=mishap, stumble=None)
        if hurry:
            with self.judged():
                self.simulation.hurry(**hurry)

    hurry = move("hurry", case=cases, **hurries)
    deliver = move(
        "deliver",
        when=lambda simulation: simulation.shape.process.signal,
        number=st.integers(0, 3),
        by=one_of("dock", "dock", "dock", "olga"),
        **by_any_way,
    )
    confirm = move(
        "confirm",
        when=lambda simulation: simulation.shape.process.confirmation and simulation.world.landed,
        order=st.integers(-2, -1),
        performed=st.booleans(),
        by_key=st.booleans(),
        by=one_of("bank", "bank", "bank", "olga"),
        mishap=in_a_process,
        worker=workers,
    )
    suspend = move("suspend", case=cases, scope=one_of(*SCOPES), by=one_of("olga", "olga", "bo"), worker=workers)
    unsuspend = move("unsuspend", case=cases, scope=one_of(*SCOPES), by=one_of("olga", "olga", "bo"), worker=workers)
    cross = move(
        "cross",
        case=cases,
        tenant=one_of("zeta", None, "acme"),
        by=one_of(OUTSIDER, REQUESTER),
        via=one_of("runtime", "async", "input", "resume"),
        worker=workers,
    )


class ConversationMachine(Machine):
    @initialize(shape=conversation_shapes, hurry=st.none() | st.fixed_dictionaries(hurried_turns))
    def begin(self, shape, hurry):
        self.set_up(Conversations, shape, bank=[], mood=None, mishap=None, stumble=None)
        if hurry:
            with self.judged():
                self.simulation.hurry(**hurry)

    hurry = move("hurry", case=cases, **hurried_turns)
    say = move("say", text=texts, by=one_of("ann", "ann", "ann", "olga"), **by_any_way)
    answer_in_words = move(
        "answer_in_words",
        text=one_of(*YESES, "yes, but less", "no"),
        by=one_of("ann", "ann", "olga"),
        old=st.none() | st.integers(0, 8),
        **by_any_way,
    )
    break_down = move(
        "upset", mood=one_of(("model", ["raises"] * 3), ("shop", ["down"] * 3), ("chooser", ["garbage"] * 3))
    )


def simulate(new_store, tally, *, from_seed, runs, machine=RefundMachine, steps=30, shrink=False):
    """`new_store` gives a context with an empty store's URL. What happened is added to the Counter `tally`."""
    chosen = settings(
        max_examples=runs,
        stateful_step_count=steps,
        deadline=None,
        database=None,
        derandomize=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
    )
    try:
        run_state_machine_as_test(seed(from_seed)(lambda: machine(new_store, tally)), settings=chosen)
    except Exception as error:
        error.add_note(f"Repeat and shrink it with FIRMLOOP_TEST_SEED={from_seed} FIRMLOOP_TEST_RUNS={runs}")
        raise
