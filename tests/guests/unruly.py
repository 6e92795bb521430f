"""The example in Python, which misbehaves for some values of `start`.

It is one component for both, because Python's is slow to compile.
"""

import json

import app
from wit_world.imports import http


class WitWorld(app.WitWorld):
    def call(self, tool: str, arguments: str) -> str:
        start: str = json.loads(arguments)["start"]
        hoard: list[bytearray] = []
        while start == "spin":
            pass
        while start == "hog":
            hoard.append(bytearray(8 << 20))
        if start.startswith("http"):
            response = http.send(http.Request("GET", start, headers=[], body=b""))
            return json.dumps({"text": response.body.decode()})
        return super().call(tool, arguments)
