"""Uploads that a whole class sends at once.

Streamlit takes in every upload at the same time, and keeps each file for as long as its session
lasts. A page that opens an inbox gets something else: its files wait in their senders' browsers
until there is room, are read one at a time as they arrive, and leave only what was read.
"""

import asyncio
import ctypes
import io
import platform
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.requests import ClientDisconnect, Request
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from vcca_core.arrays import Array

type Reading = Array | str  # what a file holds, or why it cannot be read
type Reader = Callable[[bytes], Array]

ROOM = 64 << 20  # bytes that may be arriving or waiting to be read: some twenty photos
_PATIENCE = 180  # seconds for a file to arrive, so that a phone that falls asleep blocks nobody


@dataclass
class Inbox:
    page: str
    read: Reader
    readings: dict[str, Reading] = field(default_factory=dict)  # by the file's ID

    def reading(self, file: UploadedFile | None) -> Reading | None:
        if file is None:
            return None
        if file.file_id not in self.readings:  # it came whole, as under AppTest
            self.readings[file.file_id] = attempt(self.read, file.getvalue())
        return self.readings[file.file_id]


class _Room:
    def __init__(self, size: int) -> None:
        self.free, self.changed = size, asyncio.Condition()

    @asynccontextmanager
    async def taken(self, size: int) -> AsyncIterator[None]:
        async with self.changed:
            await self.changed.wait_for(lambda: size <= self.free)
            self.free -= size
        try:
            yield
        finally:
            async with self.changed:
                self.free += size
                self.changed.notify_all()


_inboxes: WeakValueDictionary[str, Inbox] = WeakValueDictionary()  # by session, which owns each


def inbox(read: Reader) -> Inbox:
    """Until the visitor leaves this page, `read` takes each file that they upload."""
    context = get_script_run_ctx()
    assert context is not None
    opened: Inbox = st.session_state.setdefault("inbox", Inbox(context.page_script_hash, read))
    opened.read = read
    _inboxes[context.session_id] = opened
    return opened


def close_on_leaving() -> None:
    """Another page, such as the one for tables, needs its files whole."""
    context, opened = get_script_run_ctx(), st.session_state.get("inbox")
    if context and opened and opened.page != context.page_script_hash:
        del st.session_state.inbox
        _inboxes.pop(context.session_id, None)


def attempt(read: Reader, content: bytes) -> Reading:
    try:
        return read(content)
    except ValueError as error:
        return str(error)


def intercept() -> None:
    """Step in where Streamlit's upload route asks Starlette for the request's body."""
    largest = (st.get_option("server.maxUploadSize") + 1) << 20
    MultiPartParser.spool_max_size = largest  # or a file over 1 MB would pass through the disk
    whole_form, room = Request.form, _Room(max(ROOM, largest))
    _give_back_large_blocks()
    reader = ThreadPoolExecutor(1)

    async def form(request: Request, **limits: Any) -> FormData:
        opened = _inboxes.get(request.path_params.get("session_id", ""))
        if opened is None:
            return await whole_form(request, **limits)
        async with room.taken(int(request.headers.get("Content-Length", largest))):
            try:
                async with asyncio.timeout(_PATIENCE):
                    found = await whole_form(request, **limits)
            except TimeoutError, ClientDisconnect:
                raise HTTPException(408, "The file did not arrive.") from None
            for file in found.values():
                if isinstance(file, UploadFile):
                    content = await file.read()
                    await file.close()
                    file.file = io.BytesIO()  # Streamlit stores this, and tells the page its ID
                    opened.readings[request.path_params["file_id"]] = await asyncio.wrap_future(
                        reader.submit(attempt, opened.read, content)
                    )
            return found

    Request.form = form  # type: ignore[assignment, method-assign]


def _give_back_large_blocks() -> None:
    """Otherwise glibc keeps freed blocks of up to 32 MB, in a separate heap for each thread."""
    if platform.libc_ver()[0] == "glibc":
        m_mmap_threshold = -3
        ctypes.CDLL(None).mallopt(m_mmap_threshold, 4 << 20)
