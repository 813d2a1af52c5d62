#!/usr/bin/env python3
"""Derives fixtures/schemas/eks.json from the API model that botocore ships.

Only the bodies of the POST routes in emulator/aws/eks are kept, as names and types.
"""

import json
import re

import botocore.session  # type: ignore[import-untyped, import-not-found, unused-ignore]
from aws import ROOT, Deriver, table


def served_writes() -> set[str]:
    sources = (ROOT / "emulator/aws/eks").glob("*.c")
    return {name for source in sources for name in re.findall(r'\{"(\w+)",\s+"POST"', source.read_text())}


def main() -> None:
    model = botocore.session.get_session().get_component("data_loader").load_service_model("eks", "service-2")
    deriver = Deriver(model)
    deriver.protocol = "json"  # Once the path's members are taken out, the bodies are the same.
    for action in sorted(served_writes()):
        name = model["operations"][action]["input"]["shape"]
        shape = model["shapes"][name]
        shape["members"] = {
            key: member for key, member in shape["members"].items() if "location" not in member
        }
        fields = deriver.types[deriver.type_name(name, "input")]["fields"]
        for member in set(shape.get("required", [])) & set(fields):
            fields[member]["required"] = True
    about = "Names and types of the bodies that EKS takes. Made by scripts/schemas/eks.py."
    source = f"botocore {botocore.__version__}, data/eks/{model['metadata']['apiVersion']}/service-2.json"
    heading = f'  "about": {json.dumps(about)},\n  "source": {json.dumps(source)},\n'
    tables = f'  "tables": {{\n{table("types", deriver.types)}\n  }}\n'
    (ROOT / "fixtures/schemas/eks.json").write_text(f"{{\n{heading}{tables}}}\n")


if __name__ == "__main__":
    main()
