"""A client of `ptxkit lsp` that sees every message."""

import json
import re
import subprocess
import threading

from programs import BIN, ProgramTest

CURSOR = "‸"


def framed(body):
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


def position_after(text):
    return {"line": text.count("\n"), "character": len(text.rpartition("\n")[2].encode("utf-16-le")) // 2}


def offset_in(text, position):
    lines = re.split("(?<=\n)", text)
    start = lines[position["line"]].encode("utf-16-le")[: 2 * position["character"]].decode("utf-16-le")
    return len("".join(lines[: position["line"]]) + start)


def slice_of(text, span):
    return slice(offset_in(text, span["start"]), offset_in(text, span["end"]))


def edited(text, edits):
    for part, new in sorted(
        ((slice_of(text, each["range"]), each["newText"]) for each in edits), key=lambda e: -e[0].start
    ):
        text = text[: part.start] + new + text[part.stop :]
    return text


class Client:
    def __init__(self, most_seconds=100):
        self.process = subprocess.Popen([BIN / "ptxkit", "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.watchdog = threading.Timer(most_seconds, self.process.kill)
        self.watchdog.start()
        self.notifications = []
        self.last_id = 0

    def close(self):
        self.process.communicate()
        self.watchdog.cancel()
        return self.process.returncode

    def send(self, raw):
        self.process.stdin.write(raw)
        self.process.stdin.flush()

    def receive(self):
        header = self.process.stdout.readline() + self.process.stdout.readline()
        length = re.fullmatch(rb"Content-Length: (\d+)\r\n\r\n", header)
        assert length, f"the server sent {header!r}"
        message = json.loads(self.process.stdout.read(int(length[1])))
        assert message["jsonrpc"] == "2.0"
        return message

    def notify(self, method, params=None, **fields):
        self.send(framed(json.dumps({"jsonrpc": "2.0", "method": method, "params": params} | fields).encode()))

    def response(self):
        while "id" not in (message := self.receive()):
            self.notifications.append(message)
        return message

    def call(self, method, params=None):
        """The whole response."""
        self.last_id += 1
        self.notify(method, params, id=self.last_id)
        response = self.response()
        assert response["id"] == self.last_id
        return response

    def start(self):
        capabilities = self.call("initialize", {"capabilities": {}})["result"]["capabilities"]
        self.notify("initialized", {})
        return capabilities

    def open(self, uri, text):
        self.notify("textDocument/didOpen", {"textDocument": {"uri": uri, "version": 1, "text": text}})

    def change(self, uri, version, *changes):
        self.notify(
            "textDocument/didChange", {"textDocument": {"uri": uri, "version": version}, "contentChanges": changes}
        )

    def diagnostics(self, uri, version=1):
        """The next that are published for this version."""
        while True:
            message = self.notifications.pop(0) if self.notifications else self.receive()
            if (message["params"].get("uri"), message["params"].get("version")) == (uri, version):
                return message["params"]["diagnostics"]


class ServerTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.client = Client()
        self.addCleanup(lambda: self.client.process.returncode is None and self.client.close())
        self.capabilities = self.client.start()
        self.opened = 0

    def open(self, marked, name=None):
        """Later requests are about this text, and about the place of any CURSOR in it."""
        self.opened += 1
        self.uri = (self.folder / (name or f"{self.opened}.ptx")).as_uri()
        self.text = marked.replace(CURSOR, "")
        self.position = position_after(marked.partition(CURSOR)[0])
        self.client.open(self.uri, self.text)

    def call(self, request, **params):
        place = {"textDocument": {"uri": self.uri}, "position": self.position}
        return self.client.call(f"textDocument/{request}", place | params)

    def ask(self, request, **params):
        response = self.call(request, **params)
        self.assertNotIn("error", response)
        return response["result"]

    def findings(self, version=1):
        return [(each["code"], self.at(each)) for each in self.client.diagnostics(self.uri, version)]

    def at(self, item):
        return self.text[slice_of(self.text, item["range"])]
