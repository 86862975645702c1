"""Commands that only read. They need no domain."""

from firmloop.cli.command import Commands
from firmloop.cli.shell import Shell
from firmloop.cli.text import plain

commands = Commands("Read")


@commands.add
def inbox(shell: Shell) -> None:
    """List the requests that wait for you."""
    shell.emit(shell.reader().inbox(shell.actor), lambda requests: plain("\n".join(each.id for each in requests)))
