"""Runs the shell blocks of the manual, and checks its links and its lists."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

from newsdedup.records.verdict import REASONS
from newsdedup.settings.loader import every_setting

ROOT = Path(__file__).parents[1]
PAGES = [str(path.relative_to(ROOT)) for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])]
BLOCK = re.compile(r"(?:<!-- tested by: (\S+) -->\s*)?^ *```(?:sh|bash|shell)\n(.*?)^ *```", re.M | re.S)


def read(page):
    return (ROOT / page).read_text("utf-8")


def prose(page):
    return re.sub(r"```.*?```", "", read(page), flags=re.S)


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(read(page))])
def test_the_commands_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for tested_by, script in BLOCK.findall(read(page)):
        if tested_by:
            assert (ROOT / tested_by).is_file()
            continue
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", PAGES)
def test_the_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)", prose(page)):
        path, _, anchor = unquote(link).partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_every_setting_is_described():
    page = read("docs/settings.md")
    assert [
        name for name in every_setting() if not re.search(f"`(--)?{name.replace('_', '[_-]')}[` ]", page)
    ] == []


def test_every_reason_is_described():
    page = read("docs/verdicts.md")
    assert [reason for reason in REASONS if f"`{reason}`" not in page] == []
