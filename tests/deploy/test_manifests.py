"""deploy/ against the published schemas, and against the service and image that it describes."""

import re
import subprocess
from importlib.metadata import version

import pytest
import yaml

from evocp.api.server import _GRACE_SECONDS
from evocp.settings import Settings
from tests.support.commands import BIN, ROOT

COMPOSE = ROOT / "deploy/compose.yaml"
KUBERNETES = ROOT / "deploy/kubernetes"
OLDEST_KUBERNETES, NEWEST_KUBERNETES = "1.30", "1.37"


def read(path):
    return yaml.safe_load(path.read_text())


def validate_compose(path):
    command = [BIN / "check-jsonschema", "--builtin-schema", "vendor.compose-spec", path]
    return subprocess.run(command, capture_output=True, text=True)


def validate_kubernetes(release, *paths):
    command = [BIN / "kubernetes-validate", "--strict", "--kubernetes-version", release, *paths]
    return subprocess.run(command, capture_output=True, text=True)


def altered(path, folder, old, new):
    copy = folder / path.name
    copy.write_text(path.read_text().replace(old, new))
    return copy


@pytest.fixture
def composed():
    return read(COMPOSE)["services"]["evocp"]


@pytest.fixture
def deployment():
    return read(KUBERNETES / "deployment.yaml")


@pytest.fixture
def pod(deployment):
    return deployment["spec"]["template"]["spec"]


@pytest.fixture
def container(pod):
    [only] = pod["containers"]
    return only


def test_the_compose_file_follows_the_compose_specification():
    done = validate_compose(COMPOSE)
    assert done.returncode == 0, done.stdout


def test_the_compose_validator_refuses_a_misspelt_key(tmp_path):
    done = validate_compose(altered(COMPOSE, tmp_path, "read_only", "readonly"))
    assert done.returncode == 1
    assert "readonly" in done.stdout


@pytest.mark.parametrize("release", [OLDEST_KUBERNETES, NEWEST_KUBERNETES])
def test_the_manifests_follow_the_kubernetes_schemas(release):
    done = validate_kubernetes(release, *KUBERNETES.iterdir())
    assert done.returncode == 0, done.stdout
    # A kind without a schema only draws a warning, so each must be seen to pass.
    passed = re.findall(rf"passed for resource (\w+)/evocp against version {release}", done.stdout)
    assert sorted(passed) == ["deployment", "horizontalpodautoscaler", "service"]


def test_the_writers_manifests_follow_them_too():
    done = validate_kubernetes(OLDEST_KUBERNETES, *(ROOT / "deploy/writer").iterdir())
    passed = re.findall(r"passed for resource (\w+)/", done.stdout)
    assert sorted(passed) == ["deployment", *["persistentvolumeclaim"] * 2, "service"], done.stdout


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("deployment.yaml", "readinessProbe", "readyProbe"),
        ("service.yaml", "80", "eighty"),
        ("autoscaler.yaml", "minReplicas", "leastReplicas"),
    ],
)
def test_the_kubernetes_validator_refuses_a_mistake(tmp_path, name, old, new):
    done = validate_kubernetes(NEWEST_KUBERNETES, altered(KUBERNETES / name, tmp_path, old, new))
    assert done.returncode != 0
    assert new in done.stdout


def test_compose_builds_the_dockerfile_and_publishes_on_loopback_only(composed):
    assert (COMPOSE.parent / composed["build"] / "Dockerfile").is_file()
    assert composed["ports"] == [f"127.0.0.1:8000:{Settings().port}"]


def test_compose_confines_the_container(composed):
    assert composed["read_only"] is True
    assert composed["cap_drop"] == ["ALL"]
    assert composed["security_opt"] == ["no-new-privileges:true"]


def test_composes_defaults_are_the_services_own_so_no_token_is_set(composed, monkeypatch):
    defaults = Settings()
    for name, value in composed["environment"].items():
        assert name.removeprefix("EVOCP_").lower() in Settings.model_fields
        monkeypatch.setenv(name, re.fullmatch(rf"\$\{{{name}:-(.*)\}}", value)[1])
    assert Settings() == defaults
    assert Settings().admin_token is None


def test_the_pod_is_confined_and_runs_as_the_images_user(pod, container):
    context = pod["securityContext"]
    assert context["runAsNonRoot"] is True
    user = f"USER {context['runAsUser']}:{context['runAsGroup']}"
    assert user in (ROOT / "Dockerfile").read_text().splitlines()
    assert container["securityContext"] == {
        "readOnlyRootFilesystem": True,
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
    }


def test_no_setting_reaches_the_pod_not_even_the_services_port(pod, container):
    assert pod["enableServiceLinks"] is False
    assert not container.keys() & {"env", "envFrom"}


def test_replicas_share_no_volume(pod):
    assert all("emptyDir" in volume for volume in pod["volumes"])


def test_the_image_tag_is_the_packages_version(container):
    assert container["image"] == f"evocp:{version('evocp')}"


@pytest.mark.parametrize("probe", ["startupProbe", "readinessProbe", "livenessProbe"])
def test_the_service_answers_each_probe(container, server, probe):
    request = container[probe]["httpGet"]
    assert {"name": request["port"], "containerPort": Settings().port} in container["ports"]
    assert server.client.get(request["path"]).status_code == 200


def test_the_service_selects_the_deployments_pods(deployment, container):
    service = read(KUBERNETES / "service.yaml")["spec"]
    labels = deployment["spec"]["template"]["metadata"]["labels"]
    assert service["selector"] == deployment["spec"]["selector"]["matchLabels"] == labels
    assert service["ports"][0]["targetPort"] == container["ports"][0]["name"]


def test_the_autoscaler_owns_the_replicas_and_has_a_request_to_scale_by(deployment, container):
    autoscaler = read(KUBERNETES / "autoscaler.yaml")["spec"]
    assert autoscaler["scaleTargetRef"] == {
        "apiVersion": deployment["apiVersion"],
        "kind": deployment["kind"],
        "name": deployment["metadata"]["name"],
    }
    assert "replicas" not in deployment["spec"]
    assert autoscaler["metrics"][0]["resource"]["name"] in container["resources"]["requests"]


def test_neither_platform_kills_the_server_while_it_finishes_requests(composed, pod, container):
    assert int(composed["stop_grace_period"].removesuffix("s")) > _GRACE_SECONDS
    pause = container["lifecycle"]["preStop"]["sleep"]["seconds"]
    assert pod["terminationGracePeriodSeconds"] > pause + _GRACE_SECONDS
