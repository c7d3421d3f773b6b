"""The files in deploy/, as far as they can be checked with no container engine."""

import json
import subprocess
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from deskhand.cli.arguments import parser
from deskhand.core.config import Limits
from deskhand.settings import load_settings
from tests.support.needs import ROOT, program

DEPLOY = ROOT / "deploy"
MANIFESTS = [
    document
    for name in yaml.safe_load((DEPLOY / "kubernetes" / "kustomization.yaml").read_text())["resources"]
    for document in yaml.safe_load_all((DEPLOY / "kubernetes" / name).read_text())
]
LONGEST_STOP = Limits().drain_seconds + Limits().lease_seconds + 5


@pytest.mark.parametrize("manifest", MANIFESTS, ids=lambda each: f"{each['kind']} {each['metadata']['name']}")
def test_a_manifest_fits_the_kubernetes_schema_and_leaves_time_to_drain(manifest):
    kubernetes_validate.validate(manifest, "1.33", strict=True)
    if manifest["kind"] == "Deployment":
        pod = manifest["spec"]["template"]["spec"]
        assert parser().parse_args(pod["containers"][0]["args"]).port == 8000
        assert pod["terminationGracePeriodSeconds"] > LONGEST_STOP + 5


def test_compose_gives_deskhand_settings_and_commands_that_it_accepts(tmp_path):
    def config(**env):
        command = [program("docker-compose"), "--file", DEPLOY / "compose.yaml", "--env-file", "/dev/null"]
        return subprocess.run(
            [*command, "config", "--format", "json"], env=env, capture_output=True, text=True
        )

    assert "Set it in deploy/.env" in config().stderr
    services = json.loads(config(DESKHAND_SECRET_KEY="k" * 32, STORE_PASSWORD="secret").stdout)["services"]
    for service in (services["api"], services["worker"]):
        settings = load_settings(service["environment"] | {"DESKHAND_DATA_DIR": str(tmp_path)})
        assert settings.database_url.startswith("postgresql://") and settings.redis_url and settings.s3_bucket
        assert parser().parse_args(service["command"]).port == 8000
        assert int(service["stop_grace_period"].removesuffix("s")) > LONGEST_STOP
    assert [name for name, service in services.items() if "ports" in service] == ["nginx"]


def test_the_image_is_built_from_files_that_exist_and_are_sent():
    sent = (DEPLOY / "Dockerfile.dockerignore").read_text().split()
    lines = (DEPLOY / "Dockerfile").read_text().splitlines()
    sources = [
        name
        for line in lines
        if line.startswith("COPY") and "--from" not in line
        for name in line.split()[1:-1]
    ]
    assert sources and all(Path(ROOT, name).exists() and f"!{name}" in sent for name in sources)
