"""Sending a file as a stream, so that its size is bounded by neither a message nor memory."""

import asyncio
from collections.abc import AsyncIterator, Iterator

from quizwright.v1.file_pb2 import FilePiece

BLOCK_BYTES = 1 << 20


async def pieces(filename: str, media_type: str, blocks: Iterator[bytes]) -> AsyncIterator[FilePiece]:
    yield FilePiece(filename=filename, media_type=media_type)
    while (block := await asyncio.to_thread(next, blocks, None)) is not None:
        yield FilePiece(content=block)


def blocks_of(content: bytes) -> Iterator[bytes]:
    return (content[at : at + BLOCK_BYTES] for at in range(0, len(content), BLOCK_BYTES))
