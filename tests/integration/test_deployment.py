"""docker-compose.yml, the Dockerfile and the Kubernetes manifests, as far as they go without a container engine."""

import re
import subprocess

import yaml

from product import ROOT, lines


def test_the_services_of_compose_finish_a_run(system):
    system.client("submit", ROOT / "examples", "--name", "first", "--wait")
    assert [record["status"] for record in lines(system.client("export", "first"))] == ["solved"] * 3


def test_compose_pins_its_images_keeps_to_loopback_and_can_scale(compose):
    for name, service in compose.items():
        assert re.search(r":v?\d+\.\d+", service["image"]), name
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", [])), name
        assert "healthcheck" in service or name in ("migrate", "check", "ninefold")
        if service.get("command") and service["command"][0] == "worker":
            assert not {"ports", "container_name"} & service.keys()
            assert f"{name}." in (ROOT / "deploy/prometheus/prometheus.yml").read_text()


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
