"""What `get_state` shows of a case, which may have moved on without its thread."""

from langgraph.types import Interrupt, PregelTask, StateSnapshot

from firmloop.cases.commands import act_schema
from firmloop.cases.hashing import digest
from firmloop.cases.sessions import Status
from firmloop.graph.display import Display
from firmloop.loop.run import Run
from firmloop.nodes.policy import END, resting_node


def as_in_ledger(thread: StateSnapshot, run: Run) -> StateSnapshot:
    """Return the thread's state, with the status, Results and open Request that the run's case has now."""
    run.load()
    if not run.case.seq:
        return thread
    display, node = Display(run), resting_node(run.case)
    at_breakpoint = thread.next and not thread.interrupts and run.case.workflow.status == Status.RUNNING
    was_edited = (thread.metadata or {}).get("source") == "update"
    if at_breakpoint or (thread.values.get("seq") == run.case.seq and not was_edited):
        return thread._replace(values={**thread.values, **display.case()})
    tasks: tuple[PregelTask, ...] = ()
    if node != END:
        task_id = digest([run.case_id, run.case.seq])
        interrupt = Interrupt(display.at_pause(node), task_id, response_schema=act_schema())
        tasks = (PregelTask(task_id, node, (node,), interrupts=(interrupt,)),)
    return thread._replace(
        values={**display.case(), "refused": None},
        next=tuple(task.name for task in tasks),
        tasks=tasks,
        interrupts=tuple(each for task in tasks for each in task.interrupts),
    )
