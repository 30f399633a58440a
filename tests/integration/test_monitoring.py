"""The metrics, dashboards and alerts, under a real Prometheus and a real PostgreSQL."""

import json
import re
import shutil
import subprocess
import urllib.parse
import urllib.request
from collections import Counter
from pathlib import Path

import pytest
import yaml

from product import ROOT, free_ports, wait_until

RULES = ROOT / "deploy/prometheus"
DASHBOARDS = {path.stem: json.loads(path.read_text()) for path in sorted((ROOT / "dashboards").glob("*.json"))}
ALERTS = yaml.safe_load((RULES / "alerts.yml").read_text())["groups"][0]["rules"]
get = urllib.request.build_opener(urllib.request.ProxyHandler({})).open


@pytest.fixture(scope="module")
def prometheus(system, tmp_path_factory):
    """Returns a function that gives a query's series, without those that are not numbers."""
    folder, address = tmp_path_factory.mktemp("prometheus"), f"127.0.0.1:{free_ports(1)}"
    targets = [{"targets": [address], "labels": {"role": role}} for role, address in system.workers]
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(RULES / "alerts.yml")],
        "scrape_configs": [{"job_name": "ninefold", "static_configs": targets}],
    }
    (folder / "config.yml").write_text(json.dumps(config))

    def query(expression):
        with get(f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': expression})}") as reply:
            return [series for series in json.load(reply)["data"]["result"] if series["value"][1] != "NaN"]

    options = [
        "--config.file=config.yml",
        f"--web.listen-address={address}",
        "--storage.tsdb.path=data",
        "--log.level=warn",
    ]
    with subprocess.Popen(["prometheus", *options], cwd=folder) as server:
        try:
            wait_until("every worker is scraped", lambda: len(query("up == 1")) == len(system.workers))
            yield query
        finally:
            server.kill()


@pytest.fixture(scope="module")
def night(system, prometheus):
    """A nightly job over photos of every status."""
    client = system.client
    client("generate", "-n", "30", "--size=400", "--out", "night/photos.tar.gz")
    (client.folder / "night/empty.jpg").touch()
    client("model", "add", "first", ROOT / "models/default")
    client("nightly", "night", "--labels", "night/photos.labels.csv")
    wait_until(
        "every run is evaluated",
        lambda: all(run["evaluated"] or run["state"] == "failed" for run in client.json("status")["runs"]),
    )


def test_every_panel_has_data(system, prometheus, night, compose):
    def as_grafana(query):
        password = compose["grafana"]["environment"]["NINEFOLD_READER_PASSWORD"]
        ran = system.sql(
            re.sub(r"\$__timeFilter\((\w+)\)", r"\1 > now() - interval '1 day'", query), "ninefold_reader", password
        )
        assert ran.returncode == 0, ran.stderr
        return ran.stdout.splitlines()

    provisioned = yaml.safe_load((ROOT / "dashboards/provisioning/datasources/ninefold.yml").read_text())["datasources"]
    for dashboard in DASHBOARDS.values():
        chosen = {variable["name"]: as_grafana(variable["query"])[0] for variable in dashboard["templating"]["list"]}
        for panel in dashboard["panels"]:
            assert panel["datasource"] in [{"type": source["type"], "uid": source["uid"]} for source in provisioned]
            for target in panel["targets"]:
                if "rawSql" in target:
                    query = target["rawSql"]
                    for name, value in chosen.items():
                        query = query.replace(f"${{{name}:sqlstring}}", f"'{value}'")
                    assert as_grafana(query), panel["title"]
                else:
                    query = target["expr"].replace("$__rate_interval", "10m")
                    wait_until(f"{panel['title']!r} has data", lambda query=query: prometheus(query))


def test_the_images_that_are_counted_are_those_of_the_runs(system, prometheus, night):
    runs = len([run for run in system.client.json("status")["runs"] if run["name"].startswith("nightly")])
    rows = system.sql("SELECT status FROM records WHERE page = 0 AND grid = 0").stdout.split()
    [panel] = [panel for panel in DASHBOARDS["pipeline"]["panels"] if panel["type"] == "piechart"]

    def counted():
        return Counter(
            {series["metric"]["status"]: int(series["value"][1]) for series in prometheus(panel["targets"][0]["expr"])}
        )

    wait_until("the counts agree", lambda: counted() == Counter(rows))
    assert (
        "error" in rows
        and system.sql("SELECT images FROM run_quality WHERE labelled = 30").stdout.split() == ["31"] * runs
    )


def test_two_coordinators_serve_each_gauge_once(prometheus, night):
    assert len(prometheus('ninefold_queue_consumers{stage="solver"}')) == 2
    assert len(prometheus('ninefold_backlog_tasks{stage="solver"}')) == 1


def test_grafanas_role_can_read_what_is_documented_and_nothing_else(system, compose):
    password = compose["grafana"]["environment"]["NINEFOLD_READER_PASSWORD"]
    manual = (ROOT / "docs/sql.md").read_text()
    listed = [f"SELECT count(*) FROM {name}" for name in re.findall(r"^\| `(\w+)` \|", manual, re.MULTILINE)]
    for query in [*re.findall(r"^SELECT .*;$", manual, re.MULTILINE), *listed]:
        assert system.sql(query, "ninefold_reader", password).stderr == "", query
    for query in (
        "SELECT spec FROM runs",
        "SELECT * FROM tasks",
        "DELETE FROM runs",
        "UPDATE registry SET catalogue = '{}'",
    ):
        assert "permission denied" in system.sql(query, "ninefold_reader", password).stderr


def test_the_metrics_are_well_named_and_documented_and_the_alerts_use_only_those(system, night):
    names = set()
    for _, address in system.workers:
        with get(f"http://{address}/metrics") as reply:
            text = reply.read()
        subprocess.run(["promtool", "check", "metrics"], input=text, check=True)
        names |= set(re.findall(r"# TYPE ninefold_(\w+)", text.decode()))
    manual = (ROOT / "docs/monitoring.md").read_text()
    assert [name for name in names if f"`{name}`" not in manual] == []
    assert {name for alert in ALERTS for name in re.findall(r"ninefold_(\w+)", alert["expr"])} <= names


def test_each_alert_fires_and_has_its_section_in_the_runbook():
    subprocess.run(["promtool", "check", "config", RULES / "prometheus.yml"], check=True)
    subprocess.run(["promtool", "test", "rules", RULES / "alerts.test.yml"], check=True)
    cases = [
        case
        for test in yaml.safe_load((RULES / "alerts.test.yml").read_text())["tests"]
        for case in test["alert_rule_test"]
    ]
    sections = re.findall(r"^## (\w+)$", (ROOT / "docs/runbook.md").read_text(), re.MULTILINE)
    assert (
        {alert["alert"] for alert in ALERTS}
        == {case["alertname"] for case in cases if "exp_alerts" in case}
        == set(sections)
    )


def test_the_dashboards_fit_grafanas_schema(tmp_path):
    # The schema's enums stand for strings, which TypeScript takes only if it is told so.
    source = """import type { Dashboard } from "@grafana/schema";
        type Plain<T> = T extends string ? `${T}` : T extends object ? { [Key in keyof T]: Plain<T[Key]> } : T;
    """
    source += "".join(
        f"export const {name}: Plain<Dashboard> = {json.dumps(value)};\n" for name, value in DASHBOARDS.items()
    )
    (tmp_path / "node_modules").symlink_to(Path(shutil.which("tsc")).parents[1])
    for text, fits in ((source, True), (source.replace('"gridPos"', '"gridPosition"'), False)):
        (tmp_path / "dashboards.ts").write_text(text)
        checked = subprocess.run(
            ["tsc", "--noEmit", "--skipLibCheck", "dashboards.ts"], cwd=tmp_path, capture_output=True, text=True
        )
        assert (checked.returncode == 0) == fits, checked.stdout
