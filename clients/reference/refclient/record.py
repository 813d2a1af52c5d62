"""The pools that the client owns, in a file of the working folder."""

import json
import os

from .defects import defect
from .transport import Json

PATH = "record.json"


class Record:
    """For each name, oldest first: {settings, ready}. Two names mean a replacement that was begun."""

    def __init__(self) -> None:
        self.pools: dict[str, Json] = {}
        if os.path.exists(PATH):
            with open(PATH, encoding="utf-8") as file:
                self.pools = json.load(file)

    def put(self, name: str, **members: object) -> None:
        self.pools.setdefault(name, {}).update(members)
        self.changed()

    def forget(self, name: str) -> None:
        del self.pools[name]
        self.changed()

    def changed(self) -> None:
        if not defect("op.interrupted"):
            self.flush()

    def flush(self) -> None:
        with open(f"{PATH}.new", "w", encoding="utf-8") as file:
            json.dump(self.pools, file, indent=2)
        os.replace(f"{PATH}.new", PATH)
