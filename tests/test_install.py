"""Installs the package outside the checkout, and runs it there. Dependencies are borrowed, not installed."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from newsdedup import Deduplicator

ROOT = Path(__file__).parents[1]
UV = Path(sys.executable).with_name("uv")


def call(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """The files that a commit of the working tree would hold."""
    folder = tmp_path / "source"
    for name in call("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name)
    return folder


def wheel(source):
    call(UV, "build", "--wheel", "--python", sys.executable, "--out-dir", "../dist", cwd=source)
    return next(source.with_name("dist").glob("*.whl"))


def git_url(source):
    git = "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"
    for arguments in (["init"], ["add", "."], ["commit", "--message", "All"]):
        call(*git, *arguments, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_run_and_demo_work_once_installed(package, source, tmp_path):
    Deduplicator().add("x")  # the same sources share one cache of kernels
    venv = tmp_path / "venv"
    call(UV, "venv", "--python", sys.executable, venv, cwd=tmp_path)
    call(UV, "pip", "install", "--no-deps", "--python", venv, package(source), cwd=tmp_path)
    # A folder named in a .pth file has its own .pth files ignored, so the checkout stays out of sight.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib") + "\n")
    shutil.copy(source / "examples/news.csv", tmp_path)
    shutil.rmtree(source)

    where = "import newsdedup, streams; print(newsdedup.__file__, streams.__file__, sep='\\n')"
    assert {
        Path(line).parents[1] for line in call(venv / "bin/python", "-c", where, cwd=tmp_path).splitlines()
    } == {packages}
    command = venv / "bin/newsdedup"
    outputs = "--unique", "unique.csv", "--duplicates", "duplicates.jsonl", "--report", "report.html"
    call(command, "run", "news.csv", *outputs, cwd=tmp_path)
    dropped = [
        json.loads(line)["dedup"] for line in (tmp_path / "duplicates.jsonl").read_bytes().splitlines()
    ]
    assert ("003", "001") in {(verdict["id"], verdict["duplicate_of"]) for verdict in dropped}
    assert (tmp_path / "report.html").stat().st_size
    shown = call(command, "demo", cwd=tmp_path)
    assert all(word in shown for word in ("unique", "duplicate", "rewrite", "update"))
