"""What the chart and the example Jobs say, run from the Dockerfile's installs against the real servers.

The tests share one release and one teacher, and the last replaces the release with one restored from a backup.
"""

import json
import secrets
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import psutil
import psycopg
import pytest

from quizwright.cli.services import Service
from tests.stack.deploy import images
from tests.stack.deploy.helm import CPU, DEPLOY, RUBRIC, pod_template
from tests.stack.deploy.kubernetes import Namespace
from tests.stack.deploy.node import MODEL, Node, Pod
from tests.support.api import Api
from tests.support.certificates import make_certificates
from tests.support.processes import wait_until

TINY = {"model": MODEL, "vllm": {"maxModelLength": 2048}}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    roots = {name: tmp_path_factory.mktemp(name) for name in ("slim", "trainer", "vllm")}
    yield {
        "quizwright": images.build("slim", roots["slim"]),
        "quizwright-trainer": images.build("trainer", roots["trainer"]),
        "vllm-openai-cpu": images.vllm(roots["vllm"]),
        "postgres": images.postgres(),
    }
    # pytest keeps its last few runs, and these are gigabytes.
    for root in roots.values():
        shutil.rmtree(root)


@pytest.fixture(scope="module")
def release(api_server, built, postgres, kafka, tiny_model, tmp_path_factory):
    """The trial's values, with the Kafka and the judge's own vLLM of the defaults."""
    namespace = Namespace(api_server)
    namespace.put_secret("quizwright", {name: secrets.token_hex(8) for name in ("service-token", "vllm-api-key")})
    namespace.put_secret("quizwright-db-app", {"uri": postgres.create_database()})
    namespace.put_secret("quizwright-services", {"password": kafka.password})
    namespace.put_secret("quizwright-cluster-ca-cert", {"ca.crt": kafka.ca_file.read_text()})
    broker = {"servers": kafka.secure_address, "username": kafka.username, "topicPrefix": namespace.name}
    values = {
        "kafka": {"enabled": True, "partitions": 2, **broker},
        "judge": {"server": "own", "model": MODEL, "rubrics": {"nursing": RUBRIC}},
        "workloads": {
            "vllm-judge": {"gpus": 0},
            "trainer": {"extraEnv": [{"name": "QUIZWRIGHT_PROMOTION_QUESTIONS", "value": "0"}]},
        },
    }
    namespace.helm("install", *CPU, values=TINY | values)
    with closing(Node(namespace, built, tiny_model, tmp_path_factory.mktemp("node"))) as node:
        node.start_deployments()
        key = node.pods["quizwright-gateway"].execute("quizwright", "create-key", "default").stdout.strip()
        namespace.put_secret("quizwright-keys", {"default": key})
        with Api(f"http://{node.address('quizwright', 80)}", key) as api:
            yield SimpleNamespace(namespace=namespace, node=node, api=api)


@pytest.fixture(scope="module")
def retrained(release):
    """A profile with new choices, after the CronJob's pod has run."""
    profile_id = release.api.diagnosed_profile(topics=["sums"])
    [cron_job] = release.namespace.every("batch/v1", "CronJob").values()
    pod = release.namespace.create_job(cron_job["spec"]["jobTemplate"]["spec"])
    complete(release, pod)
    return SimpleNamespace(id=profile_id, path=f"/v1/profiles/{profile_id}")


def complete(release, pod):
    done = release.node.run(pod)
    assert done.returncode == 0, done.stderr
    return done.stdout


def example(release, path, profile_id=""):
    *_, job = release.namespace.create_all((DEPLOY / path).read_text().replace("PROFILE_ID", profile_id))
    return pod_template(job)


def test_only_the_trainers_image_has_torch(built):
    assert not any(built["quizwright"].bin.parent.glob("lib/*/site-packages/torch"))
    assert any(built["quizwright-trainer"].bin.parent.glob("lib/*/site-packages/torch"))


def test_every_pod_passes_its_probes_and_serves_metrics(release):
    assert len(release.node.pods) == 10
    for name, pod in release.node.pods.items():
        assert all(map(pod.passes, ["startupProbe", "readinessProbe", "livenessProbe"])), name
        assert "is not a setting" not in pod.process.log()
        port, expected = ("vllm", "vllm:num_requests_waiting{") if "vllm" in name else ("metrics", "quizwright_")
        assert expected in pod.get(port, "/metrics").text


def test_the_judge_has_the_operators_rubric(release):
    assert "nursing" in {rubric["id"] for rubric in release.api.read("/v1/rubrics")["rubrics"]}


def test_bank_reads_a_document_with_what_the_slim_image_has(release):
    release.api.upload("/v1/documents", "notes.md", b"# Shelves\n\n" + b"A shop keeps its jars on four shelves. " * 9)


def test_helm_test_gets_a_question(release):
    with ThreadPoolExecutor() as threads:
        testing = threads.submit(release.namespace.helm, "test")
        [(name, pod)] = wait_until(lambda: release.namespace.every("v1", "Pod"), 60, "the test's pod").items()
        done = release.node.run(pod)
        phase = "Failed" if done.returncode else "Succeeded"
        release.namespace.patch("v1", "Pod", f"{name}/status", {"status": {"phase": phase}})
        assert "?" in done.stdout, done.stderr
        assert "Succeeded" in testing.result()


def test_the_cron_job_trains_a_profile_that_has_new_choices(release, retrained):
    [version] = release.api.every(f"{retrained.path}/adapter-versions")
    assert release.api.read(retrained.path)["active_adapter"] == version["dpo"]


@pytest.mark.parametrize(
    ("name", "collection", "jobs"),
    [("training", "training-jobs", 1), ("evaluation", "evaluations", 1), ("questions", "question-sets", 2)],
)
def test_an_example_job_completes_and_its_retried_pod_submits_nothing(release, retrained, name, collection, jobs):
    before = {job["id"] for job in release.api.every(f"/v1/{collection}")}
    pod = example(release, f"jobs/{name}.yaml", retrained.id)
    complete(release, pod)
    complete(release, pod)
    states = [job["state"] for job in release.api.every(f"/v1/{collection}") if job["id"] not in before]
    assert states == ["SUCCEEDED"] * jobs


def test_after_that_work_each_service_is_within_the_memory_that_it_requests(release, retrained, record_property):
    for service in Service:
        pod = release.node.pods[f"quizwright-{service}"]
        record_property(service, mebibytes := psutil.Process(pod.process.pid).memory_info().rss >> 20)
        assert mebibytes < int(pod.resources["requests"]["memory"].removesuffix("Mi")), service


@pytest.mark.parametrize("url", ["sqlite:///quizwright.db", ""])
def test_a_pod_whose_secret_does_not_name_postgresql_never_starts(release, url):
    template = pod_template(release.namespace.every("apps/v1", "Deployment")["quizwright-bank"])
    release.namespace.put_secret("sqlite", {"uri": url})
    pod = Pod(release.node, "sqlite", json.loads(json.dumps(template).replace("quizwright-db-app", "sqlite")))
    with pytest.raises(AssertionError, match="pods cannot share SQLite"):
        pod.start()


def test_a_backup_brings_a_teacher_back_after_the_database_and_the_adapters_are_lost(
    release, retrained, postgres, tmp_path
):
    namespace, node, api = release.namespace, release.node, release.api
    profile, pairs = api.read(retrained.path), list(api.every(f"{retrained.path}/pairs"))
    adapters = contents(node.claim("quizwright-adapters"))
    complete(release, example(release, "backup/backup.yaml"))
    restore = example(release, "backup/restore.yaml")
    assert "uninstall it first" in node.run(restore).stderr

    namespace.helm("uninstall")
    node.stop(node.pods.keys() - {"quizwright-vllm-generator"})  # It is slow to start, and the next release's is alike.
    shutil.rmtree(node.claim("quizwright-adapters"))
    namespace.put_secret("quizwright-db-app", {"uri": (url := postgres.create_database())})
    complete(release, restore)
    assert contents(node.claim("quizwright-adapters")) == adapters

    # Over an existing database, a damaged backup changes nothing, and a sound one removes a later release's tables.
    with psycopg.connect(url) as database:
        database.execute("CREATE TABLE later (tenant_id text REFERENCES tenants)")
    [dump] = node.claim("quizwright-backups").glob("*.dump")
    (damaged := dump.with_name("9999.dump")).write_bytes(dump.read_bytes()[:-200])
    assert node.run(restore).returncode
    assert has_table(url, "later")
    damaged.unlink()
    complete(release, restore)
    assert not has_table(url, "later")

    # This release has what the first lacked: the job table, a judge on the generator's vLLM, and TLS.
    files = (path.read_text() for path in make_certificates(tmp_path))
    namespace.put_secret("tls", dict(zip(["ca.crt", "tls.crt", "tls.key"], files, strict=True)))
    namespace.helm("install", *CPU, values=TINY | {"secrets": {"tls": "tls"}})
    node.start_deployments()
    assert (api.read(retrained.path), list(api.every(f"{retrained.path}/pairs"))) == (profile, pairs)
    asked = api.succeeded(api.create("/v1/question-sets", topic="sums", count=3, profile_id=retrained.id))
    assert profile["active_adapter"]["id"] in str(asked["questions"])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def has_table(url, name):
    with psycopg.connect(url) as database:
        return database.execute("SELECT to_regclass(%s)", [name]).fetchone()[0]
