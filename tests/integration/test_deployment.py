"""docker-compose.yml, the Dockerfile and the Kubernetes manifests, as far as they go without a container engine."""

import os
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import psutil
import yaml

from product import ROOT, Ninefold, free_ports, lines, wait_until


def test_the_services_of_compose_finish_a_run(system):
    system.client("submit", ROOT / "examples", "--name", "first", "--wait")
    assert [record["status"] for record in lines(system.client("export", "first"))] == ["solved"] * 3


def test_compose_pins_its_images_keeps_to_loopback_and_can_scale(compose):
    for name, service in compose.items():
        assert re.search(r":v?\d+\.\d+", service["image"]), name
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", [])), name
        assert "healthcheck" in service or name in ("migrate", "check", "ninefold", "s3")
        if service.get("command") and service["command"][0] == "worker":
            assert not {"ports", "container_name"} & service.keys()
            assert f"{name}." in (ROOT / "deploy/prometheus/prometheus.yml").read_text()


def test_compose_opens_no_port_of_seaweedfs_but_the_one_for_s3(compose: dict[str, Any], ninefold: Ninefold) -> None:
    """Both commands are Compose's, on other ports. Only the forwarder's address is changed, to loopback."""
    assert compose["seaweedfs"]["network_mode"] == "service:s3"
    names = [f"-{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    first, keys = free_ports(len(names) + 1), compose["seaweedfs"]["environment"]
    outer, prefix = first + len(names), subprocess.check_output([ROOT / "deploy/local/install"], text=True).strip()
    moved = [f"{name}={first + index}" for index, name in enumerate(names)]
    assert "-s3.port=8334" in compose["seaweedfs"]["command"]
    server = [f"{prefix}/bin/weed", *compose["seaweedfs"]["command"], "-dir=.", "-master.electionTimeout=1s", *moved]
    assert not any("bind" in flag and not flag.endswith("=127.0.0.1") for flag in server)
    listen, connect = compose["s3"]["command"]
    forwarder = ["socat", listen.replace("8333", f"{outer},bind=127.0.0.1"), connect.replace("8334", str(first))]
    ninefold.env |= keys | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{outer}", "NINEFOLD_WORK_URL": "s3://ninefold/work"}
    with ExitStack() as running:
        for command in (forwarder, server):
            process = psutil.Popen(command, cwd=ninefold.folder, env=os.environ | keys, stderr=subprocess.DEVNULL)
            running.enter_context(process)
            running.callback(process.kill)
        wait_until("S3 answers", lambda: ninefold.attempt("doctor").returncode == 0)
        listening = [socket.laddr for socket in process.net_connections("tcp") if socket.status == psutil.CONN_LISTEN]
    for socket in Path("/tmp").glob("seaweedfs-*.sock"):
        if any(socket.stem.endswith(f"-{port}") for port in range(first, outer)):
            socket.unlink()
    assert len(listening) == len(names) and {address.ip for address in listening} == {"127.0.0.1"}


def test_the_images_carry_the_runtime_that_the_binary_would_fetch(ninefold):
    ninefold.env["XDG_CACHE_HOME"] = str(ninefold.folder)
    wanted = re.search(r"onnxruntime==([\d.]+)", ninefold.attempt("run", ROOT / "examples", "--offline").stderr)[1]
    assert set(re.findall(r"onnxruntime(?:-gpu==|==|\.so\.)([\d.]+)", (ROOT / "Dockerfile").read_text())) == {wanted}


def test_kubernetes_builds_and_its_commands_and_queries_work(system, ninefold):
    objects = list(yaml.safe_load_all(subprocess.check_output(["kustomize", "build", ROOT / "deploy/kubernetes"])))
    deployments = {
        item["metadata"]["name"]: item["spec"]["template"]["spec"] for item in objects if item["kind"] == "Deployment"
    }
    assert len(deployments) == 5 and "Secret" not in {item["kind"] for item in objects}
    for name, pod in deployments.items():
        [container] = pod["containers"]
        assert {"livenessProbe", "readinessProbe", "resources", "envFrom"} <= container.keys(), name
        assert (
            container["image"].endswith("-cuda")
            == name.endswith("-gpu")
            == ("nvidia.com/gpu" in container["resources"]["limits"])
        )
        assert "DATABASE_URL is not set" in ninefold.attempt(*container["args"]).stderr
    scalers = [item["spec"] for item in objects if item["kind"] == "ScaledObject"]
    assert len(scalers) == 3
    for scaler in scalers:
        assert scaler["scaleTargetRef"]["name"] in deployments
        assert system.sql(scaler["triggers"][0]["metadata"]["query"]).stdout.strip().isdigit()

    most = {
        item["metadata"]["name"]: item["spec"].get("replicas", 1) for item in objects if item["kind"] == "Deployment"
    }
    most |= {scaler["scaleTargetRef"]["name"]: scaler["maxReplicaCount"] for scaler in scalers}
    stage, coordinator = map(
        int, re.findall(r"default: (\d+), or (\d+) with", " ".join(ninefold("worker", "--help").split()))[0]
    )
    # A rolling update adds a quarter, and PostgreSQL keeps 3 of its usual 100 for superusers.
    pools = [-(-pods * 5 // 4) * (coordinator if "coordinator" in name else stage) for name, pods in most.items()]
    assert sum(pools) + len(scalers) <= 97
    [monitor] = [item for item in objects if item["kind"] == "PodMonitor"]
    assert monitor["metadata"]["labels"]["release"] == "kube-prometheus-stack"
