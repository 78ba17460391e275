"""What the chart renders, and what it refuses to."""

import inspect
import itertools
import json
import re

import pytest
import yaml

from quizwright.bank.documents.process import READ_AT_ONCE, Reader
from quizwright.cli.models import Models
from quizwright.cli.services import Service
from quizwright.cli.wiring import Wiring
from quizwright.judge.calibration import default_calibration, find_calibration
from quizwright.judge.rubric import Rubrics
from quizwright.runtime.settings import load_settings, unknown_variables
from quizwright.runtime.wire import MAX_FILE_BYTES
from tests.stack.deploy.helm import (
    CHART,
    CPU,
    DEPLOY,
    PRODUCTION,
    RUBRIC,
    HelmError,
    by_kind,
    helm,
    pod_template,
    render,
    selects,
)
from tests.stack.servers import TOOLS
from tests.support.processes import run

PAPER = ["--values", CHART / "values-paper.yaml"]
HOSTED = ["--set=judge.server=hosted,judge.url=https://judge.test/v1"]
PANEL = ["--set=judge.panel.second.model=other,judge.panel.second.url=https://other.test/v1"]
PRESETS = pytest.mark.parametrize(
    "preset",
    [[], CPU, PRODUCTION, PAPER, HOSTED, PANEL],
    ids=["default", "cpu", "production", "paper", "hosted", "panel"],
)


def pods(objects):
    owners = objects["Deployment"] | objects["CronJob"] | objects["Pod"]
    return {name.removeprefix("quizwright-"): pod_template(owner) for name, owner in owners.items()}


def container(pod):
    return pod["spec"]["containers"][0]


def env(pod):
    return {variable["name"]: variable.get("value") or variable["valueFrom"] for variable in container(pod)["env"]}


def rules(objects, pod, direction):
    """The rules that apply to a pod, which must be denied everything else."""
    specs = [each["spec"] for each in objects["NetworkPolicy"].values()]
    own = [spec for spec in specs if selects(spec["podSelector"]["matchLabels"], pod)]
    assert any(direction.title() in spec["policyTypes"] for spec in own)
    return [rule for spec in own for rule in spec.get(direction) or []]


def open_ports(objects, pod, direction, other):
    return {
        port["port"]
        for rule in rules(objects, pod, direction)
        for peer in rule["to" if direction == "egress" else "from"]
        if "podSelector" in peer and selects(peer["podSelector"]["matchLabels"], other)
        for port in rule["ports"]
    }


@PRESETS
def test_the_chart_passes_helms_lint(preset):
    helm("lint", "--strict", CHART, *preset)


@PRESETS
def test_a_pod_may_reach_exactly_the_addresses_that_it_is_given(preset):
    objects = render(*preset)
    for (name, caller), (other, callee) in itertools.product(pods(objects).items(), repeat=2):
        given = set()
        for service, port in re.findall(r"//([\w-]+)\.school\.svc:(\d+)", str(env(caller))):
            spec = objects["Service"][service]["spec"]
            if selects(spec["selector"], callee):
                targets = [each["targetPort"] for each in spec["ports"] if each["port"] == int(port)]
                given |= {each["containerPort"] for each in container(callee)["ports"] if each["name"] in targets}
        assert open_ports(objects, caller, "egress", callee) == given, (name, other)
        assert open_ports(objects, callee, "ingress", caller) == given, (name, other)


@PRESETS
def test_only_pods_that_are_set_up_for_the_database_kafka_or_downloads_may_reach_them(preset):
    objects = render(*preset)
    needs = {"DATABASE_URL": 5432, "KAFKA__SERVERS": 9093, "HF_HOME": 443, "JUDGE_OPENAI__URL": 443, "SECOND__URL": 443}
    for name, pod in pods(objects).items():
        needed = {port for setting, port in needs.items() if any(each.endswith(setting) for each in env(pod))}
        ports = {port["port"] for rule in rules(objects, pod, "egress") for port in rule["ports"]}
        assert ports - {8000, 50051} == {53, *needed}, name


def test_each_service_is_given_the_peers_that_its_wiring_asks_for():
    given = {name: set(re.findall(r"peers__(\w+)", str(env(pod)).lower())) for name, pod in pods(render()).items()}
    for service in Service:
        asked = set(re.findall(r'stub\("(\w+)"', inspect.getsource(getattr(Wiring, f"_{service}"))))
        # The gateway's stubs are made with its routes.
        assert given[service] == (set(Service) if service == Service.GATEWAY else asked), service
    assert given["trainer"] == given["training"]


def test_a_judge_inside_the_cluster_is_reached_by_its_own_rule_and_not_the_internets():
    rule = {"to": [{"podSelector": {"matchLabels": {"app": "other"}}}], "ports": [{"port": 11434}]}
    values = {
        "judge": {"panel": {"second": {"model": "other", "url": "http://other:11434/v1"}}},
        "networkPolicy": {"egress": {"judges": [rule]}},
    }
    objects = render(values=values)
    assert {name for name, pod in pods(objects).items() if rule in rules(objects, pod, "egress")} == {"judge"}
    assert "ipBlock" not in str(rules(objects, pods(objects)["judge"], "egress"))


def test_the_judge_reads_the_panel_rubrics_and_calibration_that_the_chart_gives_it(tmp_path, monkeypatch):
    calibration = default_calibration().model_copy(update={"judge": "mine", "accept_from": 0.5})
    (tmp_path / "measured").write_text(calibration.model_dump_json(indent=2))
    (tmp_path / "rubric").write_text(RUBRIC)
    files = f"--set-file=judge.calibration={tmp_path / 'measured'},judge.rubrics.nursing={tmp_path / 'rubric'}"
    objects = render(*PANEL, files, "--set=judge.model=mine")
    judge = pods(objects)["judge"]
    [volume] = (each for each in judge["spec"]["volumes"] if "configMap" in each)
    [mount] = (each["mountPath"] for each in container(judge)["volumeMounts"] if each["name"] == volume["name"])
    for name, text in objects["ConfigMap"][volume["configMap"]["name"]]["data"].items():
        (tmp_path / name).write_text(text)
    for name, value in env(judge).items():
        if name.startswith("QUIZWRIGHT_"):
            text = value.replace(mount, str(tmp_path)) if isinstance(value, str) else value["secretKeyRef"]["key"]
            monkeypatch.setenv(name, text)

    settings = load_settings()
    assert unknown_variables() == []
    assert [engine.model for engine in Models(settings).panel] == ["mine", "other"]
    assert settings.panel["second"].api_key.get_secret_value() == "panel-second-api-key"
    assert Rubrics(settings.rubrics)["nursing"].name == "nursing/1"
    assert find_calibration(settings.judge_model, settings.calibration) == calibration


def test_the_largest_document_fits_through_the_ingress_and_two_fit_in_bank():
    objects = render(*PRODUCTION)
    annotations = objects["Ingress"]["quizwright"]["metadata"]["annotations"]
    assert int(annotations["nginx.ingress.kubernetes.io/proxy-body-size"].removesuffix("m")) << 20 > MAX_FILE_BYTES
    assert int(annotations["nginx.ingress.kubernetes.io/proxy-read-timeout"]) > 2 * Reader.seconds
    limit = container(pods(objects)["bank"])["resources"]["limits"]["memory"]
    assert int(limit.removesuffix("Gi")) << 30 > READ_AT_ONCE * Reader.memory_bytes


def test_on_a_single_node_whatever_shares_the_volumes_goes_where_the_gpus_are():
    rendered = pods(render("--set=storage.singleNode=true,gpu.nodeSelector.pool=gpu,judge.server=generator"))
    backup = pod_template(by_kind((DEPLOY / "backup" / "backup.yaml").read_text())["CronJob"]["quizwright-backup"])
    [beside] = backup["spec"]["affinity"]["podAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"]
    for name, pod in rendered.items():
        signs = [field in pod["spec"] for field in ("affinity", "tolerations", "nodeSelector")]
        signs.append(selects(beside["podAffinityTerm"]["labelSelector"]["matchLabels"], pod))
        assert set(signs) == {"persistentVolumeClaim" in str(pod)}, name


@pytest.mark.parametrize(
    ("values", "flags"), [(None, ["--skip-unfinished"]), ({"retraining": {"skipUnfinished": False}}, [])]
)
def test_retraining_waits_for_a_finished_diagnostic_unless_told_not_to(values, flags):
    assert container(pods(render(values=values))["retrain-default"])["args"] == ["submit", "retraining", *flags]


def test_from_outside_the_release_only_the_api_and_the_metrics_can_be_reached():
    objects = render(*PRODUCTION)
    job = pod_template(yaml.safe_load((DEPLOY / "jobs" / "training.yaml").read_text()))
    for name, pod in pods(objects).items():
        reached = {
            (*peer["namespaceSelector"]["matchLabels"].values(), rule["ports"][0]["port"])
            for rule in rules(objects, pod, "ingress")
            for peer in rule["from"]
            if "namespaceSelector" in peer
        }
        ports = container(pod).get("ports", [])
        scraped = {("monitoring", port["containerPort"]) for port in ports if port["name"] in ("metrics", "vllm")}
        assert reached == scraped | ({("ingress", 8000)} if name == "gateway" else set()), name
        assert open_ports(objects, pod, "ingress", job) == ({8000} if name == "gateway" else set()), name


def test_grpc_calls_are_balanced_over_headless_services():
    objects = render()
    for setting, target in env(pods(objects)["gateway"]).items():
        if "PEERS" in setting:
            assert objects["Service"][re.fullmatch(r"dns:///([\w-]+)\..+", target)[1]]["spec"]["clusterIP"] == "None"


@PRESETS
def test_secrets_come_only_by_reference(preset):
    objects = render(*preset)
    assert "Secret" not in objects
    for pod in pods(objects).values():
        for name, value in env(pod).items():
            assert ("secretKeyRef" in value) == name.endswith(("TOKEN", "PASSWORD", "API_KEY", "DATABASE_URL")), name


@pytest.mark.parametrize(("preset", "expected"), [([], {"trainer", "vllm-generator", "vllm-judge"}), (CPU, set())])
def test_only_the_model_servers_and_the_trainer_take_gpus_and_gpu_nodes(preset, expected):
    for name, pod in pods(render(*preset, "--set=gpu.nodeSelector.pool=gpu,gpu.runtimeClassName=nvidia")).items():
        signs = ["nvidia.com/gpu" in container(pod)["resources"]["limits"]]
        signs += [field in pod["spec"] for field in ("tolerations", "nodeSelector", "runtimeClassName")]
        assert set(signs) == {name in expected}, name


def test_a_workloads_values_override_the_defaults_and_its_lists_add_to_them():
    authorities = {
        "extraEnv": [{"name": "SSL_CERT_DIR", "value": "/authorities"}],
        "extraVolumes": [{"name": "authorities", "configMap": {"name": "authorities"}}],
        "extraVolumeMounts": [{"name": "authorities", "mountPath": "/authorities"}],
    }
    defaults = {"replicas": 3, "extraEnv": [{"name": "QUIZWRIGHT_LOG_LEVEL", "value": "debug"}]}
    objects = render(values={"workloads": {"defaults": defaults, "judge": authorities, "trainer": {"replicas": 0}}})
    replicas = {name: each["spec"]["replicas"] for name, each in objects["Deployment"].items()}
    assert (replicas["quizwright-judge"], replicas["quizwright-trainer"]) == (3, 0)
    judge, bank = pods(objects)["judge"], pods(objects)["bank"]
    assert {"SSL_CERT_DIR", "QUIZWRIGHT_LOG_LEVEL"} <= env(judge).keys()
    assert authorities["extraVolumes"][0] in judge["spec"]["volumes"]
    assert authorities["extraVolumeMounts"][0] in container(judge)["volumeMounts"]
    assert "authorities" not in str(bank)


def test_the_trainer_scales_to_zero_on_its_own_topic_with_its_own_credentials():
    objects = render(*PRODUCTION, "--set=kafka.topicPrefix=exams")
    scaler, trainer = objects["ScaledObject"]["quizwright-trainer"]["spec"], env(pods(objects)["trainer"])
    [trigger] = scaler["triggers"]
    assert scaler["minReplicaCount"] == 0
    assert trigger["metadata"]["topic"] == trigger["metadata"]["consumerGroup"] == "exams.training-job"
    assert trigger["metadata"]["bootstrapServers"] == trainer["QUIZWRIGHT_KAFKA__SERVERS"]
    credentials = objects["TriggerAuthentication"][trigger["authenticationRef"]["name"]]["spec"]
    assert trainer[credentials["env"][0]["name"]] == "quizwright-services"
    assert {"parameter": "password", **trainer["QUIZWRIGHT_KAFKA__PASSWORD"]["secretKeyRef"]} in credentials[
        "secretTargetRef"
    ]


def test_the_defaults_name_what_the_operators_make_from_our_manifests():
    kafka, [database] = (
        by_kind((DEPLOY / "kafka.yaml").read_text()),
        by_kind((DEPLOY / "postgres.yaml").read_text())["Cluster"],
    )
    [(cluster, spec)], [user] = kafka["Kafka"].items(), kafka["KafkaUser"]
    [listener] = spec["spec"]["kafka"]["listeners"]
    bank = pods(render())["bank"]
    settings = env(bank)
    assert settings["QUIZWRIGHT_DATABASE_URL"]["secretKeyRef"]["name"] == f"{database}-app"
    assert settings["QUIZWRIGHT_KAFKA__SERVERS"] == f"{cluster}-kafka-bootstrap.school.svc:{listener['port']}"
    assert settings["QUIZWRIGHT_KAFKA__SASL_MECHANISM"].lower() == listener["authentication"]["type"]
    assert (
        settings["QUIZWRIGHT_KAFKA__USERNAME"] == settings["QUIZWRIGHT_KAFKA__PASSWORD"]["secretKeyRef"]["name"] == user
    )
    assert f"{cluster}-cluster-ca-cert" in str(bank["spec"]["volumes"])
    acls = kafka["KafkaUser"][user]["spec"]["authorization"]["acls"]
    allowed = {each["resource"]["type"]: each["resource"]["name"] for each in acls}
    assert allowed == dict.fromkeys(["topic", "group"], f"{settings['QUIZWRIGHT_KAFKA__TOPIC_PREFIX']}.")


def test_the_backups_tools_have_the_servers_major_version():
    [major] = re.findall(r"postgresql:(\d+)", (DEPLOY / "postgres.yaml").read_text())
    assert all(f"image: postgres:{major}\n" in path.read_text() for path in DEPLOY.glob("backup/*"))


def test_each_workload_is_scraped_once():
    objects = render(*PRODUCTION)
    monitor = objects["ServiceMonitor"]["quizwright"]["spec"]
    ports = {endpoint["port"] for endpoint in monitor["endpoints"]}
    services = [each for each in objects["Service"].values() if selects(monitor["selector"]["matchLabels"], each)]
    scraped = [each["spec"]["selector"] for each in services for port in each["spec"]["ports"] if port["name"] in ports]
    for name, deployment in objects["Deployment"].items():
        assert sum(selects(selector, pod_template(deployment)) for selector in scraped) == 1, name


def test_the_dashboards_arrive_whole_and_the_alerts_keep_to_their_namespace(tmp_path):
    objects = render(*PRODUCTION)
    shipped = objects["ConfigMap"]["quizwright-dashboards"]["data"]
    files = {f"quizwright-{path.name}": path.read_text() for path in CHART.glob("files/dashboards/*")}
    assert shipped == files
    alerts = objects["PrometheusRule"]["quizwright"]["spec"]
    (tmp_path / "alerts.json").write_text(json.dumps(alerts))
    run(TOOLS / "promtool", "check", "rules", tmp_path / "alerts.json")
    assert all('namespace="school"' in rule["expr"] for group in alerts["groups"] for rule in group["rules"])


@pytest.mark.parametrize(
    ("unsafe", "reason"),
    [
        ("database.urlSecret.name=", "SQLite"),
        ("database.url=sqlite:///quiz.db", "additional properties 'url' not allowed"),
        (
            "workloads.defaults.extraEnv[0].name=QUIZWRIGHT_DATABASE_URL",
            "extraEnv cannot set QUIZWRIGHT_DATABASE_URL",
        ),
        ("workloads.bank.replica=2", "/workloads/bank/replica"),
        ("workloads.bank.gpus=1", "/workloads/bank/gpus"),
        ("workloads.training.replicas=0", "/workloads/training/replicas"),
        ("workloads.trainer.replicas=13", "more trainers than kafka.partitions"),
        ("vllm.maxLoras=1", "/vllm/maxLoras"),
        ("judge.server=hosted", "judge.url"),
        ("judge.url=https://judge.test/v1", "judge.url"),
        ("judge.server=hosted,judge.url=https://judge.models.svc/v1", "networkPolicy.egress.judges"),
        ("judge.server=hosted,judge.url=https://10.0.0.7/v1", "networkPolicy.egress.judges"),
        ("judge.panel.b.model=b,judge.panel.b.url=https://b.test:8443", "judge.panel.b.url is not on public HTTPS"),
        ("judge.panel.b.url=https://b.test", "missing property 'model'"),
        ("judge.panel.a__b.model=b", "'a__b' not allowed"),
        ("judge.calibration=calibration.json", "printed for microsoft/Phi-4-mini-instruct"),
        ("kafka.securityProtocol=SASL_PLAINTEXT,kafka.saslMechanism=PLAIN", "in the clear"),
        ("ingress.enabled=true", "ingress.host"),
        ("ingress.enabled=true,ingress.host=quiz.test", "ingress.controllerNamespace"),
        ("monitoring.alerts=true", "needs monitoring.serviceMonitor"),
        ("autoscaling.trainer.enabled=true,kafka.enabled=false", "needs kafka.enabled"),
        ("autoscaling.trainer.enabled=true,autoscaling.trainer.maxReplicas=13", "more trainers than kafka.partitions"),
        ("autoscaling.trainer.enabled=true,autoscaling.trainer.minReplicas=5", "above its maxReplicas"),
        ("autoscaling.vllm-generator.enabled=true", "needs monitoring.serviceMonitor"),
        ("autoscaling.vllm-generator.minReplicas=0", "/autoscaling/vllm-generator/minReplicas"),
    ],
)
def test_unsafe_values_are_refused_with_the_reason(unsafe, reason):
    with pytest.raises(HelmError, match=re.escape(reason)):
        render(f"--set={unsafe}")
