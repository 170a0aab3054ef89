"""Headless Chromium with no network at all, driven through a pair of pipes."""

import json
import os
import shutil
import subprocess

import pytest


class Chromium:
    """Skips the test where there is no browser, or no network namespace for it."""

    def __init__(self, folder):
        if shutil.which("chromium") is None:
            pytest.skip("chromium is not installed")
        apart = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
        if subprocess.run([*apart, "true"], capture_output=True, check=False).returncode != 0:
            pytest.skip("cannot make a network namespace")
        flags = "--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --hide-scrollbars"
        # It takes commands on descriptor 3 and answers on 4.
        script = f'exec chromium {flags} --remote-debugging-pipe "$0" 3<&0 4>&1 >/dev/null 2>&1'
        self.process = subprocess.Popen(
            [*apart, "sh", "-c", script, f"--user-data-dir={folder / 'browser'}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.downloads = folder / "downloads"
        self.unread = b""
        self.events = []
        self.calls = 0
        self.session = {}
        self.call(
            "Browser.setDownloadBehavior",
            behavior="allow",
            downloadPath=str(self.downloads),
            eventsEnabled=True,
        )
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        self.process.stdin.close()
        try:
            self.process.wait(30)
        finally:
            self.process.kill()

    def read(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1(1 << 20)
            assert more, "the browser has ended"
            self.unread += more
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.read()).get("id") != self.calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def after(self, action, method, **wanted):
        """Does the action, and waits for an event that it causes."""
        seen = len(self.events)
        action()
        while not any(
            event["method"] == method and wanted.items() <= event["params"].items()
            for event in self.events[seen:]
        ):
            self.read()

    def open(self, path, width=1200):
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.after(lambda: self.call("Page.navigate", url=path.as_uri()), "Page.loadEventFired")

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression="node.textContent"):
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.value(f"{nodes}.map((node) => {expression})")

    def box_of(self, selector, text=""):
        """Of the first match with just that text, or else holding it, once scrolled to."""
        return self.value(f"""(() => {{
            const nodes = [...document.querySelectorAll({json.dumps(selector)})];
            const text = {json.dumps(text)};
            const node = nodes.find((node) => node.textContent === text)
                ?? nodes.find((node) => node.textContent.includes(text));
            node.scrollIntoView({{block: 'center'}});
            return node.getBoundingClientRect().toJSON();
        }})()""")

    def mouse(self, action, x, y):
        button = {} if action == "Moved" else {"button": "left", "clickCount": 1}
        self.call("Input.dispatchMouseEvent", type=f"mouse{action}", x=x, y=y, **button)

    def click(self, selector, text):
        box = self.box_of(selector, text)
        for action in ("Pressed", "Released"):
            self.mouse(action, box["x"] + 5, box["y"] + 5)

    def download(self, selector, text):
        """Clicks, and gives the text of the file that this saves."""
        self.after(
            lambda: self.click(selector, text), "Browser.downloadProgress", state="completed"
        )
        (file,) = self.downloads.iterdir()
        saved = file.read_text()
        file.unlink()
        return saved

    def complaints(self):
        """Whatever reached the console, opened a dialog or asked for another file."""
        self.value("0")
        noisy = ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")
        return [
            event
            for event in self.events
            if event["method"] in (*noisy, "Page.javascriptDialogOpening")
            or (
                event["method"] == "Network.requestWillBeSent"
                and event["params"]["type"] != "Document"
                and not event["params"]["request"]["url"].startswith("data:")
            )
        ]
