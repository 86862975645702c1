"""LangGraph as a driver of the nodes: the graph, its state, and the way in."""
