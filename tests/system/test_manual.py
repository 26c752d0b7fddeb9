"""What the manual and `--help` say, as far as it can be checked without a new machine."""

import re
import runpy
import shlex
import tomllib

import pytest
import yaml
from processes import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_page_of_settings_is_what_its_generator_writes():
    render = runpy.run_path(str(ROOT / "proto" / "settings_page.py"))["render"]
    assert (ROOT / "docs" / "settings.md").read_text() == render()


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_every_link_leads_somewhere(page):
    for place, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / place if place else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_every_command_has_examples_whose_options_exist(troupe):
    commands = re.findall(r"^  ([a-z]+)  ", troupe.run("--help")[0], re.M)
    assert {"train", "sweep", "report", "render"} < set(commands)
    for command in commands:
        usage, examples = troupe.run(command, "--help")[0].split("EXAMPLES:")
        words = shlex.split(examples)
        assert words[:2] == ["troupe", command]
        assert {word for word in words if word.startswith("--")} <= set(usage.split())


def test_the_packages_have_the_programs_version_and_the_toolchains_pins(troupe):
    recipe = yaml.safe_load((ROOT / "package" / "recipe.yaml").read_text())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert troupe.run("--version")[0] == f"troupe {project['version']}\n"
    assert recipe["package"]["version"] == project["version"]
    pins = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    host = {spec.replace(".*", "").replace(" ", "=") for spec in recipe["requirements"]["host"]}
    assert host <= set(pins)
