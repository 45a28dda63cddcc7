import re
import shutil

import pytest

from tests.deploy.manifests import ROOT, render


@pytest.fixture(scope="session")
def documented_overlay(tmp_path_factory):
    """The overlay for TLS and SASL, just as the docs give it."""
    k8s = shutil.copytree(ROOT / "k8s", tmp_path_factory.mktemp("overlay") / "k8s")
    (text,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)
    (k8s / "overlays/mine").mkdir()
    (k8s / "overlays/mine/kustomization.yaml").write_text(text)
    return render(k8s / "overlays/mine")
