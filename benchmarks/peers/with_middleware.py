"""The job as the same `create_agent`, with Firmloop's middleware in place of LangChain's."""

from langgraph.types import Command

from benchmarks.peers.job import Document
from benchmarks.peers.with_firmloop import AUTHOR, EDITOR
from benchmarks.peers.with_langgraph import Agent
from firmloop import Approval, FirmloopMiddleware


class GatedAgent(Agent):
    """In the long job each insert is still a case, where the plain agent has no middleware for it at all."""

    def __init__(self, url, world, durability):
        approval = Approval(role="editor") if world.job.gated else Approval.automatic("No review")
        self.gate = FirmloopMiddleware({"publish": approval}, store=url)
        super().__init__(url, world, durability)

    def approval(self):
        return [self.gate]

    def invoke(self, case, value, by=AUTHOR):
        return super().invoke(case, value, context={"actor": by})

    def start(self, case):
        (pause,) = self.run(case)["__interrupt__"]
        return Document(**pause.value["arguments"]), pause.value["id"]

    def approve(self, case, handle):
        self.invoke(case, Command(resume={"request": handle, "action": "approve"}), EDITOR)

    def close(self):
        self.gate.close()
        super().close()
