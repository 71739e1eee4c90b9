"""Usage: asyncio_server.py PORT FILE. Answers every request with the file.

It writes the header and the body separately, as most Python frameworks do.
"""

import asyncio
import contextlib
import sys
from pathlib import Path


async def serve(port: int, page: bytes) -> None:
    header = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n" % len(page)

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with (
            contextlib.closing(writer),
            contextlib.suppress(asyncio.IncompleteReadError, ConnectionError),
        ):
            while True:
                await reader.readuntil(b"\r\n\r\n")
                writer.write(header)
                writer.write(page)
                await writer.drain()

    server = await asyncio.start_server(answer, "127.0.0.1", port)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(int(sys.argv[1]), Path(sys.argv[2]).read_bytes()))
