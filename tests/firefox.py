"""The system's Firefox over WebDriver BiDi. Playwright needs a build of its own, or a newer one."""

import json
import subprocess
import time
from contextlib import contextmanager, suppress

from servers import free_port
from websockets.sync.client import connect

# The last visible match, also inside the shadow roots of components.
FIND = """(selector, text) => {
  const within = root => [...root.querySelectorAll("*")].flatMap(element =>
    [element, ...(element.shadowRoot ? within(element.shadowRoot) : [])])
  return within(document).findLast(element => element.matches(selector)
    && element.textContent.includes(text) && (element.checkVisibility() || element.type == "file"))
}"""

# Pictures and widgets that load late push down what follows them, from under the pointer.
AT_REST = """async element => {
  for (let before, now; (now = element.getBoundingClientRect().top) !== before; before = now)
    await new Promise(done => setTimeout(done, 500))
}"""


@contextmanager
def launched(program, profile):
    port = free_port()
    # The server is reached by its number, and Firefox has nothing else to look up.
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')
    command = [program, "--headless", "--profile", profile, f"--remote-debugging-port={port}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        try:
            next(line for line in process.stderr if b"BiDi listening" in line)
            address = f"ws://127.0.0.1:{port}/session"
            with connect(address, proxy=None, max_size=None, ping_interval=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


class Tab:
    def __init__(self, socket):
        self.socket, self.errors = socket, []
        self.ask("session.new", capabilities={})
        self.id = self.ask("browsingContext.create", type="tab")["context"]
        self.ask("session.subscribe", events=["log.entryAdded"], contexts=[self.id])
        size = {"width": 1280, "height": 800}
        self.ask("browsingContext.setViewport", context=self.id, viewport=size)

    def ask(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(120)))["type"] == "event":
            if reply["params"]["type"] == "javascript":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def evaluate(self, expression):
        target = {"context": self.id}
        found = self.ask("script.evaluate", expression=expression, target=target, awaitPromise=True)
        return found["result"]

    def open(self, url):
        self.ask("browsingContext.navigate", context=self.id, url=url, wait="complete")
        self.find("h1")
        self.settle()

    def settle(self):
        self.find("[data-test-script-state=notRunning]")

    def find(self, selector, text="", patience=90):
        """Waits for it."""
        end = time.monotonic() + patience
        while time.monotonic() < end:
            with suppress(KeyError):
                found = self.evaluate(f"({FIND})(...{json.dumps([selector, text])})")
                return {"sharedId": found["sharedId"]}
            time.sleep(0.3)
        raise AssertionError(f"No {selector} with {text!r} appeared.")

    def press(self, selector, text="", path=((0, 0),)):
        """A click or, along several points in pixels from the element's centre, a drag."""
        origin = {"type": "element", "element": self.find(selector, text)}
        self.ask(
            "script.callFunction",
            functionDeclaration=AT_REST,
            arguments=[origin["element"]],
            target={"context": self.id},
            awaitPromise=True,
        )
        first, *rest = ({"type": "pointerMove", "x": x, "y": y, "origin": origin} for x, y in path)
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        mouse = {"type": "pointer", "id": "mouse", "actions": [first, down, *rest, up]}
        self.ask("input.performActions", context=self.id, actions=[mouse])

    def upload(self, path):
        element = self.find("input[type=file]")
        self.ask("input.setFiles", context=self.id, element=element, files=[str(path)])
