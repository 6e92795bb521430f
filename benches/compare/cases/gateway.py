"""The delay that the gateway adds to a delta, beside nginx's, and its memory under many streams.

One thread plays both the model and the client, and sends a delta only when the last has arrived.
So a proxy that held one back would hang here.
"""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median

from compare.report import Row
from compare.timing import interleave

ROUNDS = 5000
STREAMS = 200
DELTAS = 1000
TOKEN = "benchmark"
MARK = b"caw "
PATIENCE_SECONDS = 30
BODY = json.dumps(
    {"model": "mock/m", "stream": True, "messages": [{"role": "user", "content": "Hi"}]}
)
CHOICE = {"index": 0, "delta": {"content": MARK.decode()}, "finish_reason": None}
CHUNK = {"id": "reply", "object": "chat.completion.chunk", "model": "m", "choices": [CHOICE]}
EVENT = f"data: {json.dumps(CHUNK)}\n\n".encode()
FRAME = b"%x\r\n%s\r\n" % (len(EVENT), EVENT)
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"


def read_until(source: socket.socket, mark: bytes) -> None:
    seen = b""
    while mark not in seen:
        seen += source.recv(65536) or sys.exit(f"error: a stream ended early: {seen[-500:]!r}")


class Stream:
    """Both ends of a streamed reply, through whatever listens on `port`."""

    def __init__(self, port: int, upstream: socket.socket) -> None:
        self.client = socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS)
        self.client.sendall(
            f"POST /v1/chat/completions HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n"
            f"Authorization: Bearer {TOKEN}\r\nContent-Length: {len(BODY)}\r\n\r\n{BODY}".encode()
        )
        self.model, _ = upstream.accept()
        self.model.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        read_until(self.model, b"}]}")
        self.model.sendall(HEAD)

    def delay_us(self) -> float:
        start = time.perf_counter_ns()
        self.model.sendall(FRAME)
        read_until(self.client, MARK)
        return (time.perf_counter_ns() - start) / 1000

    def close(self) -> None:
        self.client.close()
        self.model.close()


@contextmanager
def running(command: list[str], environment: dict[str, str], port: int) -> Iterator[int]:
    """Gives the id of a server's process once it listens."""
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            while True:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                if server.poll() is not None:
                    sys.exit(f"error: {command[0]} did not start")
                time.sleep(0.02)
            yield server.pid
        finally:
            server.terminate()


def alala(scratch: Path, port: int, upstream: int) -> tuple[list[str], dict[str, str]]:
    config = f'[providers.mock]\nbase_url = "http://127.0.0.1:{upstream}/v1"\n'
    (scratch / "config.toml").write_text(config)
    folders = {"ALALA_HOME": str(scratch), "ALALA_CACHE": f"{scratch}/cache"}
    command = [os.environ["ALALA_BIN"], "serve", "--json", "--port", str(port)]
    return command, folders | {"HOME": str(scratch), "ALALA_TOKEN": TOKEN}


def nginx(scratch: Path, port: int, upstream: int) -> tuple[list[str], dict[str, str]]:
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    (scratch / "nginx.conf").write_text(f"""\
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
    server {{
        listen 127.0.0.1:{port};
        location / {{
            proxy_pass http://127.0.0.1:{upstream};
            proxy_http_version 1.1;
            proxy_buffering off;
        }}
    }}
}}
""")
    return ["nginx", "-p", str(scratch), "-c", "nginx.conf", "-e", "stderr"], dict(os.environ)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return int(taken.getsockname()[1])


def resident_mib(process: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])) / 1024


def run(scratch: Path) -> list[Row]:
    with socket.create_server(("127.0.0.1", 0)) as upstream, ExitStack() as stack:
        upstream.settimeout(PATIENCE_SECONDS)
        ports, processes = [upstream.getsockname()[1]], []
        for proxy in alala, nginx:
            ports.append(port := free_port())
            processes.append(stack.enter_context(running(*proxy(scratch, port, ports[0]), port)))

        def open_stream(port: int) -> Stream:
            return stack.enter_context(closing(Stream(port, upstream)))

        sides = [open_stream(port).delay_us for port in ports]
        direct, ours, theirs = map(median, interleave(ROUNDS, *sides))

        streams = [open_stream(ports[1]) for _ in range(STREAMS)]

        def memory_after(deltas: int) -> float:
            interleave(deltas, *(stream.delay_us for stream in streams))
            return resident_mib(processes[0])

        early, late = memory_after(10), memory_after(DELTAS - 10)

    delay = "Delay that the gateway adds to a delta"
    memory = f"Gateway's memory with {STREAMS} streams, after {DELTAS:,} deltas each"
    return [
        Row(delay, "µs", ours - direct, "nginx", theirs - direct, within=3),
        Row(memory, "MiB", late, "after 10 each", early, within=1.25),
    ]
