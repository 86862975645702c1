"""What the langgraph.json at the top serves: `langgraph dev`."""

from examples.airline.app import support
from examples.claims import claims
from examples.expenses import batches, expenses
from firmloop.domains.datafix import datafix
from firmloop.server import expose

server = expose(datafix, claims, support, expenses, batches)
app, auth = server.app, server.auth
datafix_graph, claims_graph, airline_graph = map(server.graph, (datafix, claims, support))
expenses_graph, expense_batches_graph = map(server.graph, (expenses, batches))
