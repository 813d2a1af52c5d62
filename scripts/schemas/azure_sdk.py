#!/usr/bin/env python3
"""Derives fixtures/schemas/aks.json from the installed azure-mgmt-containerservice package.

Only facts are taken: field names, types, enum values and read-only marks.
"""

import ast
import datetime
import importlib.metadata
import json
from pathlib import Path
from typing import Any

PACKAGE = "azure-mgmt-containerservice"
ROOTS = ["ManagedCluster", "AgentPool", "TagsObject", "AgentPoolDeleteMachinesParameter"]
SCALARS = {"str": "string", "bool": "bool", "int": "int32", "float": "double", "bytes": "string"}
OUTPUT = Path(__file__).resolve().parents[2] / "fixtures" / "schemas" / "aks.json"

Row = dict[str, Any]


def classes(file: str) -> dict[str, ast.ClassDef]:
    path = importlib.metadata.distribution(PACKAGE).locate_file(f"azure/mgmt/containerservice/models/{file}")
    tree = ast.parse(Path(str(path)).read_text(encoding="utf-8"))
    return {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}


def type_of(annotation: ast.expr) -> Row:
    if isinstance(annotation, ast.Constant):
        return {"type": str(annotation.value).removeprefix("_models.")}
    if not isinstance(annotation, ast.Subscript):
        return {"type": SCALARS.get(ast.unparse(annotation), "any")}
    # Optional[X], Union[str, Enum], list[X] and dict[str, X] all name their type last.
    last = annotation.slice.elts[-1] if isinstance(annotation.slice, ast.Tuple) else annotation.slice
    inner = type_of(last)
    container = {"list": "list", "dict": "map"}.get(ast.unparse(annotation.value).lower())
    if container is None:
        return inner
    return {"type": inner["type"] if len(inner) == 1 else "any", container: True}


def fields_of(model: ast.ClassDef, models: dict[str, ast.ClassDef]) -> Row:
    fields: Row = {}
    for base in model.bases:
        if ast.unparse(base) in models:
            fields |= fields_of(models[ast.unparse(base)], models)
    for line in model.body:
        if isinstance(line, ast.AnnAssign) and isinstance(line.value, ast.Call):
            options = {keyword.arg: ast.literal_eval(keyword.value) for keyword in line.value.keywords}
            read_only = {"read_only": True} if options.get("visibility") == ["read"] else {}
            fields[options.get("name", ast.unparse(line.target))] = type_of(line.annotation) | read_only
    return fields


def reachable_types() -> dict[str, Row]:
    models, enums = classes("_models.py"), classes("_enums.py")
    types: dict[str, Row] = {}
    pending = list(ROOTS)
    while pending:
        name = pending.pop()
        if name in enums:
            lines = [line for line in enums[name].body if isinstance(line, ast.Assign)]
            types[name] = {"enum": [ast.literal_eval(line.value) for line in lines]}
        elif name in models and name not in types:
            types[name] = {"fields": fields_of(models[name], models)}
            pending += [field["type"] for field in types[name]["fields"].values()]
    # Quantities such as byte counts are 64-bit, which Python's `int` does not show.
    for name in ("SysctlConfig", "KubeletConfig", "LinuxOSConfig"):
        for field in types[name]["fields"].values():
            field["type"] = field["type"].replace("int32", "int64")
    return types


def main() -> None:
    rows = [f"      {json.dumps(name)}: {json.dumps(row)}" for name, row in sorted(reachable_types().items())]
    head = {
        "about": "The types of AKS clusters and agent pools. Made by scripts/schemas/azure_sdk.py.",
        "sources": [f"{PACKAGE} {importlib.metadata.version(PACKAGE)} (Microsoft, MIT licence)"],
        "date": datetime.date.today().strftime("%Y-%m"),
    }
    lines = ["{", *(f"  {json.dumps(key)}: {json.dumps(value)}," for key, value in head.items())]
    lines += ['  "tables": {', '    "types": {', ",\n".join(rows), "    }", "  }", "}", ""]
    OUTPUT.write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
