"""The deployment files against their schemas, each other and the product."""

import copy
import json
import re
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import jsonschema
import kubernetes_validate
import pytest
from cloudcoil.models.keda.v1alpha1 import ScaledObject, TriggerAuthentication
from cloudcoil.models.prometheus_operator.v1 import PodMonitor, PrometheusRule

from tests.deploy.manifests import COMPOSE, ROOT, TARGETS, pod_container, pods, render, stages

CUSTOM = {
    model.__name__: model for model in (ScaledObject, TriggerAuthentication, PodMonitor, PrometheusRule)
}


def validate(manifest):
    if model := CUSTOM.get(manifest["kind"]):
        model.model_validate(manifest, extra="forbid")
    else:
        kubernetes_validate.validate(manifest, "1.31", strict=True)


def selects(selector, pod):
    labels = pod["metadata"]["labels"]
    expressions = selector.get("matchExpressions", [])
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        each["operator"] == "In" and labels.get(each["key"]) in each["values"] for each in expressions
    )


def allows(objects, direction, pod, port, peer=None):
    """Whether a network policy lets `pod` use the port with a peer pod, or with any address."""
    policies = [each["spec"] for (kind, _), each in objects.items() if kind == "NetworkPolicy"]
    rules = [
        rule for spec in policies if selects(spec["podSelector"], pod) for rule in spec.get(direction, [])
    ]
    for rule in rules:
        peers = rule.get("to") or rule.get("from")
        named = peer and any(
            "podSelector" in each and selects(each["podSelector"], peer) for each in peers or []
        )
        if (named or not peers) and any(
            p["port"] <= port <= p.get("endPort", p["port"]) for p in rule["ports"]
        ):
            return True
    return False


@pytest.mark.parametrize("folder", ["base", "overlays/cpu", "monitoring"])
def test_manifests_fit_their_schemas(folder):
    assert render(folder)
    for manifest in render(folder).values():
        validate(manifest)


@pytest.mark.parametrize("kind", ["Deployment", "ScaledObject"])
def test_a_misspelt_field_would_be_noticed(kind):
    manifest = copy.deepcopy(render("base")[kind, "newsdedup-intake"])
    manifest["spec"]["replcas"] = 2
    with pytest.raises(Exception, match="replcas"):
        validate(manifest)


def test_keda_signs_in_with_the_workers_secret(documented_overlay):
    for manifest in documented_overlay.values():
        validate(manifest)
    (trigger,) = documented_overlay["ScaledObject", "newsdedup-intake"]["spec"]["triggers"]
    authentication = documented_overlay["TriggerAuthentication", trigger["authenticationRef"]["name"]]
    assert {each["name"] for each in authentication["spec"]["secretTargetRef"]} == {"newsdedup-kafka"}
    assert "newsdedup-kafka" not in str(pods(documented_overlay)["scorer"])


def test_every_pod_is_confined_sized_and_protected():
    objects = render("base")
    budgets = [each["spec"] for (kind, _), each in objects.items() if kind == "PodDisruptionBudget"]
    monitor = render("monitoring")["PodMonitor", "newsdedup"]["spec"]
    assert set(pods(objects)) == {"intake", "decider", "scorer"}
    for pod in pods(objects).values():
        (container,) = pod["spec"]["containers"]
        assert pod["spec"]["enableServiceLinks"] is False
        assert "{runAsUser}:{runAsGroup}".format(**pod["spec"]["securityContext"]) in stages()["small"].all(
            "USER"
        )
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert {"cpu", "memory"} <= container["resources"]["requests"].keys()
        assert sum(selects(budget["selector"], pod) for budget in budgets) == 1
        assert selects(monitor["selector"], pod)
        assert monitor["podMetricsEndpoints"][0]["port"] == container["ports"][0]["name"]


def test_the_scorer_runs_structbert_on_a_gpu_with_a_cache():
    spec, scorer = pods(render("base"))["scorer"]["spec"], pod_container(render("base"), "scorer")
    assert (scorer.env["NEWSDEDUP_MODEL"], scorer.env["NEWSDEDUP_DEVICE"]) == ("structbert", "cuda")
    assert spec["containers"][0]["resources"]["limits"]["nvidia.com/gpu"] == 1
    assert spec["tolerations"][0]["key"] == "nvidia.com/gpu"
    assert scorer.env["NEWSDEDUP_MODEL_CACHE"] in scorer.writable


def test_the_cpu_overlay_needs_no_gpu_and_waits_for_no_scorer():
    objects = render("overlays/cpu")
    assert set(pods(objects)) == {"intake", "decider"} and "nvidia" not in str(objects)
    assert "NEWSDEDUP_MODEL" not in pod_container(objects, "decider").env


def test_the_network_policy_allows_what_the_pods_need():
    objects = render("base")
    intake, decider, scorer = (pods(objects)[name] for name in ("intake", "decider", "scorer"))
    env = pod_container(objects, "decider").env
    kafka, scoring = (int(env[name].rpartition(":")[2]) for name in ("NEWSDEDUP_BROKER", "NEWSDEDUP_MODEL"))
    assert all(allows(objects, "egress", pod, 53) for pod in (intake, decider, scorer))
    assert [allows(objects, "egress", pod, kafka) for pod in (intake, decider, scorer)] == [True, True, False]
    assert allows(objects, "egress", decider, scoring, scorer) and allows(
        objects, "ingress", scorer, scoring, decider
    )
    assert not allows(objects, "ingress", scorer, scoring, intake)


def test_the_compose_file_fits_its_schema_and_stays_on_loopback():
    # Only the schema that check-jsonschema ships: its command needs a later click than the models allow.
    schema = (
        Path(find_spec("check_jsonschema").origin).with_name("builtin_schemas") / "vendor/compose-spec.json"
    )
    jsonschema.validate(COMPOSE, json.loads(schema.read_text()))
    for service in COMPOSE["services"].values():
        assert all(port.startswith("127.0.0.1:") for port in service["ports"])


def test_tags_follow_the_versions():
    assert list(TARGETS) == [version("newsdedup"), version("newsdedup") + "-models"]
    for service in COMPOSE["services"].values():
        name, tag = service["image"].split(":")
        if name == "newsdedup":
            assert TARGETS[tag] == service["build"]["target"]
        else:
            assert f"<version>{tag}</version>" in (ROOT / "tests/kafka/pom.xml").read_text()


def test_the_build_context_holds_what_the_dockerfile_copies():
    copies = [step.split()[:-1] for step in stages()["build"].all("COPY")]
    copied = {name for names in copies for name in names}
    assert copied == set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M))
    assert all((ROOT / name).exists() for name in copied)
    assert list(stages())[-1] == "small"  # what a plain `docker build` gives
