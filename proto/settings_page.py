"""Writes docs/settings.md from the schema. Run it with the Python of `scripts/toolchain tests`."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Node = dict[str, Any]

# Numbers of fields in descriptor.proto, which make the path to a comment.
CHILDREN = {"messageType": 4, "enumType": 5, "field": 2, "value": 2}
HEADER = """\
# Settings

Generated from [the schema](../proto/troupe/v1/config.proto) by `proto/settings_page.py`.
[Configuration](configuration.md) has the syntax. A setting marked ↻ may change when a run resumes.
"""


def load_types() -> dict[str, Node]:
    """Every message and enum by its full name. Each node gains its `comment` and its `file`."""
    buf = Path(sys.executable).with_name("buf")
    image = subprocess.check_output([buf, "build", "--output=-#format=json"], cwd=ROOT)
    types = {}
    for file in json.loads(image)["file"]:
        places = file["sourceCodeInfo"]["location"]
        comments = {tuple(at.get("path", ())): at.get("leadingComments", "") for at in places}
        annotate(file, (), comments)
        for node in file.get("messageType", []) + file.get("enumType", []):
            types[f".{file['package']}.{node['name']}"] = node | {"file": Path(file["name"]).stem}
    return types


def annotate(node: Node, path: tuple[int, ...], comments: dict[tuple[int, ...], str]) -> None:
    node["comment"] = " ".join(comments.get(path, "").split())
    for kind, number in CHILDREN.items():
        for index, child in enumerate(node.get(kind, [])):
            annotate(child, (*path, number, index), comments)


def option(node: Node, name: str) -> Any:
    return node.get("options", {}).get(f"[troupe.v1.{name}]", {})


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])([A-Z])", r"_\1", name).lower()


def choice(enum: Node, value: str) -> str:
    return value.lower().removeprefix(snake_case(enum["name"]) + "_")


def number(value: str | float) -> str:
    real = float(value)
    return f"{real:,.0f}" if real.is_integer() and abs(real) < 1e9 else f"{real:.4g}"


class Page:
    def __init__(self) -> None:
        self.types = load_types()

    def default(self, field: Node, value: Any) -> str:
        if field["type"] == "TYPE_ENUM":
            return f"`{choice(self.types[field['typeName']], value)}`"
        if field["type"] in ("TYPE_STRING", "TYPE_BOOL"):
            return f"`{value if isinstance(value, str) else json.dumps(value)}`"
        return number(value)

    def values(self, field: Node) -> str:
        rules = option(field, "setting")
        if field["type"] == "TYPE_ENUM":
            enum = self.types[field["typeName"]]
            choices = ", ".join(f"`{choice(enum, value['name'])}`" for value in enum["value"][1:])
            return f"A list of {choices}" if "maxItems" in rules else choices
        if "min" in rules and "max" in rules:
            text = f"{number(rules['min'])} to {number(rules['max'])}"
        else:
            bounds = {"above": "above", "min": "from", "max": "to"}
            text = " ".join(
                f"{word} {number(rules[k])}" for k, word in bounds.items() if k in rules
            )
        if "maxItems" in rules:
            return f"A list of up to {rules['maxItems']}" + (text and f", each {text}")
        return text

    def row(self, field: Node, may_change: bool) -> str:
        rules = option(field, "setting")
        name = field["jsonName"] if field["jsonName"].lower() == field["name"] else field["name"]
        default = "required" if rules.get("required") else ""
        if "defaultValue" in field:
            default = self.default(field, field["defaultValue"])
        elif "defaultItems" in rules:
            default = f"`{rules['defaultItems']}`"
        meaning = [field["comment"]]
        if field["type"] == "TYPE_ENUM":
            enum = self.types[field["typeName"]]
            meaning[0] = meaning[0] or enum["comment"]
            described = (value for value in enum["value"] if value["comment"])
            meaning += [f"`{choice(enum, v['name'])}`: {v['comment']}" for v in described]
        meaning.append(condition(field))
        mark = " ↻" if may_change or rules.get("mayChange") else ""
        cells = (f"`{name}`{mark}", default, self.values(field), " ".join(filter(None, meaning)))
        return "| " + " | ".join(cell.replace("*", r"\*") for cell in cells) + " |"

    def section(self, title: str, message: Node, lead: str, may_change: bool) -> Iterator[str]:
        """The message's own table, and then a section for each message within it."""
        inner = [field for field in message["field"] if field["type"] == "TYPE_MESSAGE"]
        yield f"\n## {f'`{title}`' if title else 'At the top'}\n"
        if lead.strip():
            yield lead.strip() + "\n"
        if rows := [self.row(f, may_change) for f in message["field"] if f not in inner]:
            yield "| Key | Default | Values | Meaning |\n|---|---|---|---|"
            yield from rows
        for field in inner:
            key, kind = f"{title}.{field['name']}".lstrip("."), field["typeName"]
            if kind not in self.types:  # a map's entry
                entry = next(t for t in message["nestedType"] if kind.endswith("." + t["name"]))
                key, kind = key + ".NAME", entry["field"][1]["typeName"]
            elif field["label"] == "LABEL_REPEATED":
                key += "[]"
            about = f"{field['comment']} {self.types[kind]['comment']} {condition(field)}"
            changes = may_change or option(field, "setting").get("mayChange", False)
            yield from self.section(key, self.types[kind], " ".join(about.split()), changes)

    def overrides(self, message: Node, values: Node, prefix: str = "") -> Iterator[str]:
        for field in message["field"]:
            if (value := values.get(field["jsonName"])) is None:
                continue
            key = prefix + field["name"]
            if field["type"] == "TYPE_MESSAGE":
                yield from self.overrides(self.types[field["typeName"]], value, key + ".")
            else:
                yield f"`{key}` {self.default(field, value)}"

    def lines(self) -> Iterator[str]:
        config, algorithms = self.types[".troupe.v1.Config"], self.types[".troupe.v1.AlgorithmName"]
        yield from self.section("", config, "", may_change=False)
        yield "\n## Each algorithm's own defaults\n"
        yield "| `algorithm.name` | In place of those above |\n|---|---|"
        for value in algorithms["value"]:
            if own := ", ".join(self.overrides(config, option(value, "defaults"))):
                yield f"| `{choice(algorithms, value['name'])}` | {own} |"
        for message in self.types.values():
            if message["name"].endswith("Params"):
                family = message["file"]
                name = snake_case(message["name"].removesuffix("Params")).removeprefix(family)
                title = f"env.params` of `{family}/{name.lstrip('_') or '*'}"
                yield from self.section(title, message, message["comment"], may_change=False)


def condition(field: Node) -> str:
    key, _, values = option(field, "setting").get("onlyIf", "").partition("=")
    return key and f"Only if `{key}` is {' or '.join(values.replace('|', ', ').rsplit(', ', 1))}."


def render() -> str:
    return HEADER + "\n".join(Page().lines()) + "\n"


if __name__ == "__main__":
    (ROOT / "docs" / "settings.md").write_text(render())
