"""The alerts and the dashboard, against the declared metrics and Prometheus's own evaluator."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from newsdedup.models.scorer import METRICS as SCORER_METRICS
from streams.metrics import METRICS
from tests.deploy.manifests import ROOT
from tests.shared import require

RULES = yaml.safe_load((ROOT / "k8s/monitoring/alerts.yaml").read_text())["spec"]
ALERTS = {rule["alert"]: rule for group in RULES["groups"] for rule in group["rules"]}
DASHBOARD = json.loads((ROOT / "k8s/monitoring/dashboard.json").read_text())
PANELS = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]
QUERIES = PANELS + [rule["expr"] for rule in ALERTS.values()]
HEALTHY, *TROUBLES = yaml.safe_load_all(Path(__file__).with_name("alert_cases.yaml").read_text())

LABELS = {metric.name: set(metric.labels) for metric in METRICS}
LABELS |= {name: {"status"} if "requests" in name else set() for name in SCORER_METRICS}
ADDED_BY_PROMETHEUS = {"namespace", "instance", "le"}


def names_in(query):
    return set(re.findall(r"\b(?:newsdedup|process)_\w+", query))


def family(name):
    return re.sub(r"_(bucket|sum|count)$", "", name)


@pytest.fixture
def promtool(tmp_path):
    require(shutil.which("promtool"), "needs promtool, from Prometheus")

    def run(*arguments, **files):
        for name, content in files.items():
            (tmp_path / name).write_text(yaml.safe_dump(content))
        result = subprocess.run(["promtool", *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr

    return run


def test_queries_use_only_declared_metrics_and_labels():
    for query in QUERIES + [series for case in (HEALTHY, *TROUBLES) for series in case["series"]]:
        names = {family(name) for name in names_in(query) if name.startswith("newsdedup")}
        assert names <= LABELS.keys(), query
        grouped = re.findall(r"\w+", " ".join(re.findall(r"\b(?:by|on) \((.*?)\)", query)))
        used = {*grouped, *re.findall(r'(\w+)(?:!=|=~?)"', query)}
        assert used <= ADDED_BY_PROMETHEUS.union(*(LABELS[name] for name in names)), query


def test_the_dashboard_holds_valid_promql(promtool):
    queries = [re.sub(r"\$__\w+", "5m", query) for query in PANELS]
    rules = [{"record": f"panel_{i}", "expr": query} for i, query in enumerate(queries)]
    promtool("check", "rules", "panels", panels={"groups": [{"name": "panels", "rules": rules}]})


def test_each_alert_fires_in_its_trouble_and_no_other(promtool):
    assert {name for case in TROUBLES for name in case["fires"]} == ALERTS.keys()

    def as_test(case):
        series = {name: values for name, values in (HEALTHY["series"] | case["series"]).items() if values}
        firing = [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in case["fires"]]
        query = 'group by (alertname) (ALERTS{alertstate="firing"})'
        return {
            "name": case["name"],
            "interval": "1m",
            "input_series": [{"series": name, "values": values} for name, values in series.items()],
            "promql_expr_test": [{"expr": query, "eval_time": "45m", "exp_samples": firing}],
        }

    cases = {"rule_files": ["rules"], "tests": [as_test(case) for case in (HEALTHY, *TROUBLES)]}
    promtool("test", "rules", "cases", rules=RULES, cases=cases)


def test_the_docs_list_every_alert():
    assert set(re.findall(r"`(Newsdedup\w+)`", (ROOT / "docs/deployment.md").read_text())) == ALERTS.keys()
