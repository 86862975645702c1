"""A bank as an MCP server on standard input and output. Its log is the file that its command line names."""

import json
import sys

from mcp.server.fastmcp import FastMCP
from pydantic import BaseModel, Field

server = FastMCP("bank", log_level="ERROR")


class Options(BaseModel):
    notify: bool = True


@server.tool()
def get_order(order: str) -> dict[str, int]:
    return {"paid": {"7": 1000}[order]}


@server.tool(structured_output=False)
def get_note(order: str):
    return f"A note on {order}"


@server.tool()
def refund(order: str, options: Options, cents: int = Field(gt=0), currency: str = "EUR") -> str:
    with open(sys.argv[1], "a") as log:
        log.write(json.dumps([order, cents, currency]) + "\n")
    if cents == 13:
        raise RuntimeError("the ledger jammed")
    return f"refunded {cents}"


if __name__ == "__main__":
    server.run()
