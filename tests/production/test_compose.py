"""docker-compose.yml, as Compose reads it. No container is run: its commands are, as processes."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml

from connector.sandbox.building import generate
from tests.needs import program
from tests.production.deployment import PATIENCE_S, Deployment
from tests.service.fixtures import ROOT, until

SECRETS = ("SPECKLE_TOKEN", "POSTGRES_PASSWORD", "REDIS_PASSWORD", "WYTHE_SECRET_KEY")
FILLED = {"SPECKLE_URL": "http://127.0.0.1:1"} | dict.fromkeys(SECRETS, "secret")


@pytest.fixture
def compose(tmp_path):
    """Runs `docker-compose config` with .env.example filled in."""

    def read(values):
        shutil.copy(ROOT / "docker-compose.yml", tmp_path)
        settings = (ROOT / ".env.example").read_text("utf-8")
        for name, value in values.items():
            settings = settings.replace(f"\n{name}=\n", f"\n{name}={value}\n")
        (tmp_path / ".env").write_text(settings, "utf-8")
        command, bare = [program("docker-compose"), "config"], {"PATH": os.environ["PATH"]}
        return subprocess.run(command, cwd=tmp_path, env=bare, capture_output=True, text=True)

    return read


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(compose, secret):
    refused = compose(FILLED | {secret: ""})
    assert refused.returncode
    assert secret in refused.stderr


def test_only_the_api_is_published_and_workers_share_no_disk(compose):
    services = yaml.safe_load(compose(FILLED).stdout)["services"]
    assert [name for name, one in services.items() if "ports" in one] == ["api"]
    assert "127.0.0.1" in str(services["api"]["ports"])
    assert {name for name, one in services.items() if "volumes" in one} == {"postgres", "redis"}


def test_the_listed_commands_enrich_a_commit_and_stop_cleanly(
    compose, team, postgresql, redis, tmp_path
):
    database_url = postgresql.new_database()
    with Deployment(tmp_path, team, database_url=database_url) as deployment:
        speckle = {"SPECKLE_URL": team.sandbox.url, "SPECKLE_TOKEN": team.wythe.token}
        ours = {"REDIS_PASSWORD": redis.password, "WYTHE_PUBLIC_URL": deployment.url}
        services = yaml.safe_load(compose(FILLED | speckle | ours).stdout)["services"]
        redis.crash()
        redis.options = services.pop("redis")["command"][1:]
        redis.start()
        del services["postgres"]

        def start(name, *overrides):
            """Only the addresses differ from the file's."""
            executable, *arguments = services[name]["command"]
            assert executable == "wythe"
            environment = dict(services[name]["environment"], WYTHE_DATABASE_URL=database_url)
            broker = environment["WYTHE_BROKER_URL"]
            environment["WYTHE_BROKER_URL"] = broker.replace(
                "redis:6379", f"127.0.0.1:{redis.port}"
            )
            return deployment.start(*arguments, *overrides, environment=environment)

        assert start("migrate").ended() == 0
        running = {name: start(name) for name in services.keys() - {"migrate", "api"}}
        running["api"] = start("api", "--host", "127.0.0.1", "--port", deployment.port)
        assert [health(services[name], one.ready()) for name, one in running.items()] == [0] * 4
        until(lambda: all(deployment.readiness().values()), "readiness", PATIENCE_S)
        deployment.watch()
        team.publish(generate(walls=20))
        assert [job.version_id for job in deployment.settled(1)] == [team.enriched()[0].id]
        assert team.sandbox.webhooks.wait()[0].status == 202

        for process in running.values():
            process.terminate()
        assert [process.ended() for process in running.values()] == [0] * 4
        assert health(services["enrichment"], running["enrichment"]) == 1


def health(service, process):
    form, executable, *arguments = service["healthcheck"]["test"]
    assert (form, executable) == ("CMD", "wythe")
    return subprocess.call([sys.executable, "-m", "cli", *arguments], env=process.environment)
