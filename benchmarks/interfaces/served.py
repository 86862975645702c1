"""What `langgraph dev` loads."""

from benchmarks.interfaces.domains import DOMAINS
from firmloop.server import expose

server = expose(*DOMAINS)
auth, app = server.auth, server.app
document, text, records = map(server.graph, DOMAINS)
