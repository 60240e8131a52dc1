#!/usr/bin/env python3
"""Usage: slow_link.py FROM TO MILLISECONDS. Relays one Unix socket to another, with that round trip."""

import asyncio
import sys


async def forward(source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float) -> None:
    loop = asyncio.get_running_loop()
    while data := await source.read(1 << 20):
        loop.call_later(delay, sink.write, data)
    loop.call_later(delay, sink.close)


async def serve(near: str, far: str, delay: float) -> None:
    async def relay(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        from_broker, to_broker = await asyncio.open_unix_connection(far)
        await asyncio.gather(forward(from_client, to_broker, delay), forward(from_broker, to_client, delay))

    server = await asyncio.start_unix_server(relay, near)
    print("listening", flush=True)
    await server.serve_forever()


asyncio.run(serve(sys.argv[1], sys.argv[2], int(sys.argv[3]) / 2000))
