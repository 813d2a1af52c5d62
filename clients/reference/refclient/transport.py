"""HTTP with retries. Requests go straight to DRYPOOL_URL, so they can never reach a real cloud."""

import json
import os
import time
from http.client import HTTPConnection, HTTPException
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
    target = urlsplit(url)
    connection = HTTPConnection(urlsplit(os.environ["DRYPOOL_URL"]).netloc, timeout=60)
    try:
        path = f"{target.path}?{target.query}".rstrip("?")
        connection.request(method, path, body, {"Host": target.netloc, **headers})
        response = connection.getresponse()
        received = {name.lower(): value for name, value in response.getheaders()}
        return Answer(response.status, received, response.read().decode())
    except (OSError, HTTPException):
        return Answer(0, {}, "")
    finally:
        connection.close()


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
