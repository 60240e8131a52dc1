"""browser.py PAGE STEPS [PAGE STEPS]...

Takes each page through its steps in headless Chromium, and prints a line of JSON with what it saw.
STEPS is a JSON array. The steps that need the browser itself are here, and the others in visitor.js.
"""

import base64
import fcntl
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]
VISITOR = Path(__file__).with_name("visitor.js").read_text(encoding="utf-8")
# Without its cache of whole pages, Back must make the page anew.
FLAGS = """--headless --hide-scrollbars --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-features=BackForwardCache --remote-debugging-pipe"""


class Browser:
    """Speaks the DevTools protocol, which Chromium reads from descriptor 3 and writes to 4."""

    def __init__(self, profile: str) -> None:
        commands, self.commands = os.pipe()
        self.answers, answers = os.pipe()
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (commands, answers)]
        arguments = ["chromium", *FLAGS.split(), f"--user-data-dir={profile}"]
        arguments += ["--no-sandbox"] if os.geteuid() == 0 else []
        actions = [(os.POSIX_SPAWN_DUP2, *pair) for pair in ((ends[0], 3), (ends[1], 4), (2, 1))]
        self.process = os.posix_spawnp("chromium", arguments, os.environ, file_actions=actions)
        for end in (commands, answers, *ends):
            os.close(end)
        self.unread = b""
        self.events: list[str] = []
        self.session: Json = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Runtime.enable")

    def read(self) -> Json:
        while b"\0" not in self.unread:
            more = os.read(self.answers, 1 << 20)
            if not more:
                sys.exit("Chromium ended")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message: Json = json.loads(text)
        if "error" in message or message.get("method") == "Runtime.exceptionThrown":
            sys.exit(text.decode())
        self.events.append(message.get("method", ""))
        return message

    def call(self, method: str, **parameters: Any) -> Json:
        request = json.dumps({"id": 1, "method": method, "params": parameters, **self.session})
        with open(self.commands, "wb", closefd=False) as pipe:
            pipe.write(request.encode() + b"\0")
        while "result" not in (message := self.read()):
            pass
        return dict(message["result"])

    def go(self, method: str, **parameters: Any) -> None:
        self.events.clear()
        self.call(method, **parameters)
        while "Page.loadEventFired" not in self.events:
            self.read()

    def visitor(self, function: str, *arguments: Any) -> Any:
        script = f"(() => {{{VISITOR}\nreturn {function}(...{json.dumps(arguments)});}})()"
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            sys.exit(json.dumps(answer["exceptionDetails"]))
        return answer["result"].get("value")

    def set_width(self, width: int) -> None:
        self.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False
        )

    def set_scheme(self, scheme: str) -> None:
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def photograph(self, selector: str) -> str:
        clip = self.visitor("boxOf", selector)
        return str(self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)["data"])

    def step(self, step: list[Any]) -> Any:
        match step:
            case ["width", width]:
                self.set_width(width)
                return self.visitor("faults")
            case ["lightness", scheme, selector]:
                self.set_scheme(scheme)
                return self.visitor("lightness", self.photograph(selector))
            case ["photograph", scheme, selector, file]:
                self.set_scheme(scheme)
                return Path(file).write_bytes(base64.b64decode(self.photograph(selector)))
            case ["reload"]:
                self.go("Page.reload")
            case ["leave and return"]:
                history = self.call("Page.getNavigationHistory")
                self.go("Page.navigate", url="data:text/html,elsewhere")
                self.go(
                    "Page.navigateToHistoryEntry", entryId=history["entries"][history["currentIndex"]]["id"]
                )
            case _:
                self.visitor("act", step)
        return self.visitor("look")

    def visit(self, page: str, steps: list[list[Any]]) -> Json:
        self.set_width(1400)
        self.go("Page.navigate", url="about:blank")
        self.go("Page.navigate", url=Path(page).resolve().as_uri())
        return {**self.visitor("survey"), "sights": [self.step(step) for step in steps]}


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            for page, steps in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
                print(json.dumps(browser.visit(page, json.loads(steps))))
        finally:
            os.close(browser.commands)  # which ends Chromium
            os.waitpid(browser.process, 0)


main()
