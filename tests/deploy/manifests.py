"""Reads the Dockerfile, the Compose file and the Kubernetes manifests."""

import json
import shlex
import shutil
import subprocess
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import yaml
from dockerfile_parse import DockerfileParser

from tests.shared import require

ROOT = Path(__file__).resolve().parents[2]
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
TARGETS = {"0.1.0": "small", "0.1.0-models": "models"}


@dataclass
class Stage:
    env: dict = field(default_factory=dict)
    steps: list = field(default_factory=list)

    def all(self, instruction):
        return [value for name, value in self.steps if name == instruction]


@dataclass
class Container:
    """What a runtime would start: the image's settings, with a manifest's over them."""

    command: list
    env: dict
    workdir: str
    writable: list


@cache
def stages():
    """Each stage of the Dockerfile, with the steps that it inherits."""
    found = {}
    for line in DockerfileParser(str(ROOT)).structure:
        name, value = line["instruction"], line["value"]
        if name == "FROM":
            parent, _, own = value.split()
            inherited = found.get(parent, Stage())
            found[own] = stage = Stage(dict(inherited.env), list(inherited.steps))
        elif name == "ENV":
            stage.env.update(pair.split("=", 1) for pair in shlex.split(value))
        elif name != "COMMENT":
            stage.steps.append((name, value))
    return found


def _container(target, arguments, env, writable):
    stage = stages()[target]
    command = json.loads(stage.all("ENTRYPOINT")[-1]) + arguments
    return Container(command, stage.env | env, stage.all("WORKDIR")[-1], writable)


def compose_container(name):
    service = COMPOSE["services"][name]
    writable = service["tmpfs"] + [volume.split(":")[1] for volume in service["volumes"]]
    return _container(service["build"]["target"], service["command"], service["environment"], writable)


@cache
def render(folder):
    """The objects of a kustomization, by kind and name."""
    # Not kubectl: some builds of it ask the current cluster for its version, whatever the command.
    require(shutil.which("kustomize"), "needs Kustomize 5 on PATH")
    text = subprocess.check_output(["kustomize", "build", ROOT / "k8s" / folder])
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(text)}


def pods(objects):
    """The pod templates, by component."""
    templates = [
        each["spec"]["template"]
        for (kind, _), each in objects.items()
        if kind in ("Deployment", "StatefulSet")
    ]
    return {template["metadata"]["labels"]["app.kubernetes.io/component"]: template for template in templates}


def pod_container(objects, component, secrets=None):
    (spec,) = pods(objects)[component]["spec"]["containers"]
    env = {}
    for source in spec.get("envFrom", []):
        env |= objects["ConfigMap", source["configMapRef"]["name"]]["data"]
    for variable in spec.get("env", []):
        if "value" in variable:
            env[variable["name"]] = variable["value"]
        elif (secret := variable["valueFrom"]["secretKeyRef"])["name"] in (secrets or {}) or not secret.get(
            "optional"
        ):
            env[variable["name"]] = secrets[secret["name"]][secret["key"]]
    writable = [mount["mountPath"] for mount in spec["volumeMounts"] if not mount.get("readOnly")]
    return _container(TARGETS[spec["image"].rpartition(":")[2]], spec["args"], env, writable)
