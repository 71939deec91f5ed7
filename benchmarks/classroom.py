"""A class on the real server, on loopback: 100 visitors, each acting every 5 s for 2 minutes.

    python -m benchmarks.classroom [--no-training] [--visitors 100] [--actions 24]

The visitors speak Streamlit's websocket protocol, since so many browsers on this machine would
measure the browsers. Each action is a random one of: open a page, choose an option, press a button,
draw. In between, the parts of a page that refresh themselves do so. The host trains meanwhile.
"""

import asyncio
import base64
import json
import os
import random
import tempfile
import time
from contextlib import ExitStack
from typing import Any

import numpy as np
import psutil
import typer
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from pages.shell.navigation import PAGES, url_path
from tests.photos import saved, stroke
from tests.servers import serving
from vcca_core.datasets.noisy_mnist import mnist
from vcca_core.runs import jobs
from vcca_core.runs.status import request_stop, status

PERIOD = 5  # seconds
PATHS = [url_path(page) for page in PAGES]


class Visitor:
    def __init__(self, socket: ClientConnection, seed: int, drawings: list[str]) -> None:
        self.socket, self.random, self.drawings = socket, random.Random(seed), drawings
        self.page, self.query = "", ""
        self.controls: list[tuple[str, Any]] = []
        self.refreshes: dict[str, tuple[float, float]] = {}  # by fragment: when next, how often
        self.errors = 0

    async def act(self) -> float:
        message = BackMsg()
        state = message.rerun_script
        if not self.controls or self.random.random() < 0.3:
            self.page, self.query = self.random.choice(PATHS), ""
        else:
            kind, control = self.random.choice(self.controls)
            widget = state.widget_states.widgets.add(id=control.id)
            if kind == "button":
                widget.trigger_value = True
            elif kind == "button_group":
                widget.string_array_value.data.append(self.random.choice(control.options).content)
            else:
                widget.json_value = json.dumps({"png": self.random.choice(self.drawings)})
        self.controls, self.refreshes, started = [], {}, time.perf_counter()
        await self.rerun(message)
        return time.perf_counter() - started

    async def look(self, until: float) -> None:
        while self.refreshes:
            fragment, (due, interval) = min(self.refreshes.items(), key=lambda item: item[1])
            if max(due, time.monotonic()) > until:
                break
            await asyncio.sleep(due - time.monotonic())
            self.refreshes[fragment] = due + interval, interval
            await self.rerun(
                BackMsg(rerun_script=ClientState(fragment_id=fragment, is_auto_rerun=True))
            )
        await asyncio.sleep(until - time.monotonic())

    async def rerun(self, message: BackMsg) -> None:
        message.rerun_script.page_name, message.rerun_script.query_string = self.page, self.query
        await self.socket.send(message.SerializeToString())
        await asyncio.wait_for(self._read_page(), 120)

    async def _read_page(self) -> None:
        while True:
            reply = ForwardMsg.FromString(await self.socket.recv(decode=False))
            if reply.HasField("script_finished"):
                if reply.script_finished != reply.FINISHED_EARLY_FOR_RERUN:
                    return
                self.controls, self.refreshes = [], {}
            if reply.HasField("auto_rerun"):
                every = reply.auto_rerun.interval
                self.refreshes[reply.auto_rerun.fragment_id] = time.monotonic() + every, every
            if reply.HasField("page_info_changed"):
                self.query = reply.page_info_changed.query_string
            element = reply.delta.new_element
            kind = element.WhichOneof("type")
            self.errors += kind == "exception" or reply.HasField("page_not_found")
            if (
                kind in ("button", "button_group")
                or element.bidi_component.component_name == "sketchpad"
            ):
                self.controls.append((str(kind), getattr(element, str(kind))))


async def attend(url: str, seed: int, drawings: list[str], actions: int) -> tuple[list[float], int]:
    address = url.replace("http", "ws") + "/_stcore/stream"
    async with connect(
        address, max_size=None, compression=None, proxy=None, ping_interval=None
    ) as socket:
        visitor, start, times = Visitor(socket, seed, drawings), time.monotonic(), []
        offset = visitor.random.uniform(0, PERIOD)
        for action in range(actions):
            await visitor.look(until=start + offset + action * PERIOD)
            times.append(await visitor.act())
        return times, visitor.errors


async def lesson(url: str, pid: int, visitors: int, actions: int) -> None:
    drawings = [base64.b64encode(saved(stroke(d, 280))).decode() for d in mnist("test")[0][:40]]
    await asyncio.sleep(2)
    async with connect(
        url.replace("http", "ws") + "/_stcore/stream", max_size=None, proxy=None
    ) as socket:
        await Visitor(socket, 0, drawings).rerun(BackMsg())  # the lecturer is there first
    server = psutil.Process(pid)
    while server.cpu_percent(1) > 5:  # it is warming up
        pass
    memory, worked = 0, sum(server.cpu_times()[:2])
    everyone = asyncio.gather(*(attend(url, seed, drawings, actions) for seed in range(visitors)))
    while not everyone.done():
        memory = max(memory, server.memory_info().rss)
        await asyncio.sleep(0.5)
    times, errors = zip(*everyone.result(), strict=True)
    median, p95 = np.percentile(times, [50, 95])
    print(f"{np.size(times)} actions: median {median:.2f} s, p95 {p95:.2f} s, {sum(errors)} errors")
    worked = (sum(server.cpu_times()[:2]) - worked) / np.size(times)
    print(f"The server: {memory / 1e9:.2f} GB at most, {1000 * worked:.0f} ms of CPU an action")


def main(training: bool = True, visitors: int = 100, actions: int = 24) -> None:
    with ExitStack() as stack:
        home = os.environ["VCCA_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        server = stack.enter_context(serving(home, "--classroom"))
        run = jobs.start("quick", {"epochs": 100}) if training else None
        try:
            asyncio.run(lesson(server.url, server.pid, visitors, actions))
        finally:
            while run and status(run).state == "running":
                request_stop(run)
                time.sleep(0.5)


if __name__ == "__main__":
    typer.run(main)
