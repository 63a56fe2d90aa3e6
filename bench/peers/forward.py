"""In a container with no network, passes connections to 127.0.0.1:8000 on to the Unix socket /model.sock."""

import asyncio


async def copy(reader, writer):
    while data := await reader.read(1 << 16):
        writer.write(data)
        await writer.drain()
    writer.close()


async def forward(reader, writer):
    far_reader, far_writer = await asyncio.open_unix_connection("/model.sock")
    await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer), return_exceptions=True)


async def main():
    await (await asyncio.start_server(forward, "127.0.0.1", 8000)).serve_forever()


asyncio.run(main())
