import re
import shutil

from tests.files.conftest import EXAMPLES


def test_the_examples_on_the_library_page_hold(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(
        r"```python\n(.*?)```", (EXAMPLES.parent / "docs/library.md").read_text("utf-8"), re.S
    )
    assert len(blocks) > 3
    exec("\n".join(blocks), {})
