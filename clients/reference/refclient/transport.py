"""HTTP with retries. Requests go straight to DRYPOOL_URL, so they can never reach a real cloud."""

import json
import os
import socket
import time
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from .defects import defect

ATTEMPTS = 6
FIRST_PAUSE = 0.05

Json = dict[str, Any]


class Failure(Exception):
    """What the user is told before the client exits with status 1."""


class Answer(NamedTuple):
    status: int  # 0 if the connection closed without one.
    headers: dict[str, str]
    text: str

    def json(self) -> Json:
        document: Json = json.loads(self.text or "{}")
        return document


class Refusal(Failure):
    def __init__(self, request: str, answer: Answer, after_loss: bool) -> None:
        super().__init__(f"{request}: {answer.status or 'no answer'} {answer.text}")
        self.status = answer.status
        # An earlier attempt got no answer, so it may have taken effect.
        self.after_loss = after_loss


def exchange(method: str, url: str, body: str | None, headers: dict[str, str]) -> Answer:
    """One request in HTTP/1.0, whose answer ends with the connection. http.client would double the start-up time."""
    target, server, content = urlsplit(url), urlsplit(os.environ["DRYPOOL_URL"]), (body or "").encode()
    fields = {"Host": target.netloc, "Content-Length": len(content), **headers}
    lines = [
        f"{method} {url.partition(target.netloc)[2]} HTTP/1.0",
        *(f"{name}: {value}" for name, value in fields.items()),
    ]
    try:
        with socket.socket() as connection, connection.makefile("rb") as stream:
            connection.connect((server.hostname, server.port))
            connection.sendall("\r\n".join([*lines, "", ""]).encode() + content)
            head, _, text = stream.read().decode().partition("\r\n\r\n")
    except OSError:
        head = ""
    if not head:
        return Answer(0, {}, "")
    status, *received = head.split("\r\n")
    pairs = (line.split(": ", 1) for line in received)
    return Answer(int(status.split()[1]), {name.lower(): value for name, value in pairs}, text)


def worth_retrying(method: str, answer: Answer) -> bool:
    if answer.status == 0:
        return not defect("retry.lost-answer")
    if answer.status == 429:
        return not defect("retry.throttle")
    if answer.status >= 500:
        return not (method == "GET" and defect("retry.poll-error"))
    if "in progress" in answer.text or "CLUSTER_ALREADY_HAS_OPERATION" in answer.text:
        return not defect("retry.busy")
    return answer.status == 400 and defect("retry.bounded")


def send(method: str, url: str, body: str | None, headers: dict[str, str]) -> Answer:
    """Repeats the very same request while that may help, and raises Refusal if it does not."""
    attempts = 0
    lost = False
    while (answer := exchange(method, url, body, headers)).status // 100 != 2:
        if not (answer.status == 400 and defect("retry.bounded")):
            attempts += 1
        if attempts == ATTEMPTS or not worth_retrying(method, answer):
            raise Refusal(f"{method} {url}", answer, lost)
        lost = lost or answer.status == 0
        time.sleep(float(answer.headers.get("retry-after", FIRST_PAUSE * 2**attempts)))
    return answer
