"""The simulation as a Hypothesis state machine: which moves there are, and how often each is made."""

from contextlib import ExitStack

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from tests.simulation.simulation import CROWD, WORKERS, Simulation
from tests.simulation.terms import DAY, HOUR, LEASE, MINUTE, Shape, Terms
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
shapes = st.builds(
    Shape,
    pay=terms,
    notify=st.none() | terms,
    undo=st.none() | terms,
    notify_needs_receipt=st.booleans(),
    question=one_of(None, None, "required", "optional"),
    fix=one_of("repair", "repair", "ask", "deny", "warn"),
    repairs=one_of(2, 0),
    spend=one_of(None, None, 150),
    shared_spend=one_of(None, None, 150),
    model_calls=one_of(50, 50, 3),
    **dict.fromkeys(
        ("screens", "reviews", "two_drafters", "converses", "reconsiders", "deadline", "mid_deploy"), seldom
    ),
)
at_the_effect = one_of(
    "before calling pay", "inside pay", "after calling pay", "before committing effect_", "after committing effect_"
)
mishaps = st.none() | st.tuples(one_of("crash", "freeze"), one_of(*range(1, 13)) | at_the_effect)
anywhere = {"worker": st.integers(0, WORKERS - 1), "mishap": mishaps}
on_a_case = {"case": st.integers(0, 1), **anywhere}
by_any_way = {"via": one_of("runtime", "runtime", "async", "input", "resume", "fork"), **on_a_case}
anyone = one_of(*CROWD)
moods = st.one_of(
    [st.tuples(st.just(part), st.lists(one_of(*each), min_size=1, max_size=3)) for part, each in MOODS.items()]
)
bank_moods = st.lists(one_of(*MOODS["bank"]), max_size=3)


def move(name, **arguments):
    """A rule that makes the Simulation's move of this name."""

    def make(self, **given):
        self.play(name, given)

    make.__name__ = name
    return rule(**arguments)(make)


def machine(new_store, tally):
    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.open, self.simulation, self.sound = ExitStack(), None, False

        @initialize(shape=shapes, bank=bank_moods, mood=st.none() | moods, mishap=mishaps)
        def begin(self, shape, bank, mood, mishap):
            self.simulation = Simulation(shape, self.open.enter_context(new_store()))
            self.open.callback(self.simulation.close)
            self.play("upset", {"mood": ("bank", bank)})
            self.play("upset", {"mood": mood or ("bank", [])})
            self.play("start", {"mishap": mishap})

        start = move("start", **on_a_case)
        agree = move("agree", **by_any_way)
        disagree = move("disagree", stance=one_of("no", "other"), **by_any_way)
        stumble = move(
            "stumble",
            mishap=st.tuples(one_of("freeze", "crash"), at_the_effect),
            leases=one_of(1, 2, 3, 0),
            bank=bank_moods,
            case=st.integers(0, 1),
        )
        answer = move(
            "answer",
            stance=one_of("yes", "yes", "no", "other"),
            by=anyone,
            old=st.none() | st.integers(0, 8),
            **by_any_way,
        )
        edit = move("edit", by=one_of("sam", "olga", "cy") | anyone, cents=one_of(100, 20, 9000), **by_any_way)
        change_method = move("change_method", method=one_of("voucher", "card"), **by_any_way)
        revise = move("revise", by=one_of("olga", "olga", "bo"), **by_any_way)
        send = move("send", by=one_of("ann", "ann", "bo", "mallory"), **by_any_way)
        retry = move("retry", by=one_of("olga", "olga", "ann", "mallory"), raises=seldom, **on_a_case)
        cancel = move("cancel", by=one_of("ann", "olga", "bo"), **by_any_way)
        tick = move("tick", after=one_of(LEASE, LEASE, 0, MINUTE, HOUR, DAY + 2 * HOUR, 3 * DAY), **anywhere)
        thaw = move("thaw", **anywhere)
        upset = move("upset", mood=moods)
        shop = move("shop", paid=one_of(500, 400, 50), account=one_of("A", "B"), flagged=seldom)
        meddle = move(
            "meddle",
            trick=one_of("goto", "send", "bare", "forge", "fork"),
            node=one_of("execute", "approval", "generate", "policy", "lookup", "wait"),
            **on_a_case,
        )

        def play(self, name, arguments):
            self.sound = False
            try:
                getattr(self.simulation, name)(**arguments)
                self.simulation.check()
            except Exception as error:
                error.add_note(self.simulation.account())
                raise
            self.sound = True

        @invariant()
        def the_stored_state_is_the_fold_of_the_events(self):
            self.simulation.check_folds()

        def teardown(self):
            with self.open:
                if self.sound:
                    self.play("calm", {})
                    self.simulation.check_folds()
                    tally.update(self.simulation.figures())

    return Machine


def simulate(new_store, tally, *, from_seed, runs, steps=30, shrink=False):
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
        run_state_machine_as_test(seed(from_seed)(machine(new_store, tally)), settings=chosen)
    except Exception as error:
        error.add_note(f"Repeat and shrink it with FIRMLOOP_TEST_SEED={from_seed} FIRMLOOP_TEST_RUNS={runs}")
        raise
