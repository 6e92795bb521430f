"""What the scripted model does with a `submit_review` request."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from urllib.request import Request, urlopen

from compare.model import ScriptedModel


def refuse_review(_: bytes) -> None:
    return None


def forward_review(base_url: str, model_name: str, body: bytes) -> bytes | None:
    """Returns the stream that the server at `base_url` replies with, or None if it fails."""
    request = Request(
        f"{base_url.rstrip('/')}/chat/completions",
        json.dumps(json.loads(body) | {"model": model_name}).encode(),
        {"Content-Type": "application/json"},
    )
    try:
        with urlopen(request) as response:
            return bytes(response.read())
    except OSError as error:
        print(f"  the review request to {base_url} failed: {error}", file=sys.stderr)
        return None


@contextmanager
def enable_review(model: ScriptedModel, base_url: str | None, model_name: str) -> Iterator[None]:
    """Forwards review requests to `base_url` within the block, unless it is None."""
    previous = model.review
    if base_url:
        model.review = partial(forward_review, base_url, model_name)
    try:
        yield
    finally:
        model.review = previous
