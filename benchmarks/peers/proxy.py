"""A loopback TCP proxy that delays every byte, as a network does, without limiting how many are on their way."""

import asyncio
import selectors
import threading
from contextlib import contextmanager, suppress


@contextmanager
def delaying_proxy(upstream_port, delay=0.001):
    """Yield the port to connect to instead."""
    # select() can wake within microseconds; epoll rounds its timeout up to a whole millisecond.
    loop = asyncio.SelectorEventLoop(selectors.SelectSelector())
    connections = set()

    async def carry(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(1 << 20):
                loop.call_later(delay, writer.write, data)
        await asyncio.sleep(delay)
        writer.close()

    async def connect(client_reader, client_writer):
        connections.add(asyncio.current_task())
        server_reader, server_writer = await asyncio.open_connection("127.0.0.1", upstream_port)
        await asyncio.gather(carry(client_reader, server_writer), carry(server_reader, client_writer))

    async def finish():
        server.close()
        if connections:
            await asyncio.wait(connections, timeout=1)

    server = loop.run_until_complete(asyncio.start_server(connect, "127.0.0.1", 0))
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        asyncio.run_coroutine_threadsafe(finish(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
