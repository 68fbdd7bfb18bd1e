"""Headless Chromium with one tab, driven through its DevTools pipe. It reaches only loopback."""

import base64
import json
import os
import select
import socket
import subprocess

from servers import wait_until

FLAGS = [
    "--headless",
    "--no-sandbox",  # which root cannot have
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-pipe",
]
KEYS = {"Enter": (13, "\r"), "Tab": (9, ""), "ArrowRight": (39, "")}


class Chromium:
    def __init__(self, profile):
        self.pipe, theirs = socket.socketpair()
        with theirs:
            # It reads descriptor 3, and writes to 4.
            command = ["sh", "-c", 'exec chromium "$@" 3<&0 4<&0 </dev/null', "-", *FLAGS]
            self.process = subprocess.Popen(
                [*command, f"--user-data-dir={profile}"],
                stdin=theirs,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"XDG_CONFIG_HOME": str(profile)},
            )
        self.unread, self.calls, self.tab = b"", 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.tab = self.call("Target.attachToTarget", **target, flatten=True)
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def call(self, method, **params):
        self.calls += 1
        order = {"id": self.calls, "method": method, "params": params, **self.tab}
        self.pipe.sendall(json.dumps(order).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                assert select.select([self.pipe], [], [], 300)[0], "Chromium does not answer"
                more = self.pipe.recv(1 << 20)
                assert more, "Chromium has ended"
                self.unread += more
            text, self.unread = self.unread.split(b"\0", 1)
            if (message := json.loads(text)).get("id") == self.calls:
                assert "result" in message, message
                return message["result"]

    def evaluate(self, code):
        done = self.call("Runtime.evaluate", expression=code, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in done, done
        return done["result"].get("value")

    def open(self, url, width=800, height=800, phone=False):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": phone}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.evaluate("window.old = true")
        self.call("Page.navigate", url=url)
        wait_until(lambda: self.evaluate("!window.old && document.readyState == 'complete'"))

    def type(self, text):
        self.call("Input.insertText", text=text)

    def press(self, *keys):
        for key in keys:
            code, text = KEYS[key]
            event = {"key": key, "windowsVirtualKeyCode": code}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def close(self):
        self.pipe.close()  # at which it ends
        try:
            self.process.wait(60)
        finally:
            self.process.kill()
