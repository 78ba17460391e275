"""Stands in for a kubelet: runs a pod's containers as processes, with nothing but what its spec gives them.

Three things are translated. A path moves under the pod's own folder, where its volumes are linked. A container's
port becomes a free one on loopback. A Service's name becomes the address of the pod that it selects.
"""

import os
import re
import secrets
import socket
import subprocess
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import grpc
import httpx
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from tests.stack.deploy.helm import pod_template, selects
from tests.support.processes import HOST, Process, free_port, wait_until

MODEL = "tiny-model"
"""A folder in every pod's working directory, so that the model has one name in all of them."""


class Node:
    def __init__(self, namespace, images, model, folder):
        self.namespace, self.images, self.model, self.folder = namespace, images, model, folder
        self.pods, self.has_failed = {}, False
        self.ports = defaultdict(free_port)
        self.http = httpx.Client(trust_env=False)

    def start_deployments(self):
        """Starts those that are not running, and waits until each is ready."""
        new = {name: Pod(self, name, each) for name, each in self._templates().items() if name not in self.pods}
        self.pods |= new
        with ThreadPoolExecutor(len(new)) as threads:
            for start in as_completed(threads.submit(pod.start) for pod in new.values()):
                self.has_failed = bool(start.exception())
                start.result()

    def stop(self, names):
        with ThreadPoolExecutor(16) as threads:
            list(threads.map(Process.stop, [self.pods.pop(name).process for name in list(names)]))

    def close(self):
        self.stop(self.pods)
        self.http.close()

    def run(self, template):
        """Runs a Job's pod to its end."""
        return Pod(self, "job", template).run()

    def claim(self, name):
        assert name in self.namespace.every("v1", "PersistentVolumeClaim")
        (folder := self.folder / "claims" / name).mkdir(parents=True, exist_ok=True)
        return folder

    def address(self, service, port):
        spec = self.namespace.every("v1", "Service")[service]["spec"]
        [target] = (each["targetPort"] for each in spec["ports"] if each["port"] == port)
        [(name, template)] = (each for each in self._templates().items() if selects(spec["selector"], each[1]))
        return f"{HOST}:{self.ports[name, _port_numbers(template)[target]]}"

    def _templates(self):
        return {name: pod_template(each) for name, each in self.namespace.every("apps/v1", "Deployment").items()}


class Pod:
    def __init__(self, node, name, template):
        self._node, self._name, self._template = node, name, template
        self._root = node.folder / f"{name}-{secrets.token_hex(3)}"
        self._root.mkdir()
        (self._root / MODEL).symlink_to(node.model)
        [self._container] = template["spec"]["containers"]
        self.resources = self._container["resources"]
        self._ports = {number: node.ports[name, number] for number in _port_numbers(template).values()}
        volumes = {volume["name"]: self._volume(volume) for volume in template["spec"].get("volumes", [])}
        for mount in self._container.get("volumeMounts", []):
            link = Path(self._translate(mount["mountPath"]))
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(volumes[mount["name"]])
        self.process = Process(name, self._command(self._container), {}, self._root, cwd=self._root)

    def start(self):
        for container in self._template["spec"].get("initContainers", []):
            done = self.run(container)
            assert done.returncode == 0, done.stderr
        self.process.start()
        self._await("startupProbe")
        self._await("readinessProbe")

    def run(self, container=None):
        command = self._command(container or self._container)
        return subprocess.run(command, cwd=self._root, capture_output=True, text=True, timeout=400, check=False)

    def execute(self, *command):
        return self.run(self._container | {"command": command, "args": []})

    def passes(self, probe):
        try:
            match self._container[probe]:
                case {"httpGet": {"path": path, "port": port}, "timeoutSeconds": timeout}:
                    return self.get(port, path, timeout).is_success
                case {"grpc": {"port": port}, "timeoutSeconds": timeout}:
                    with grpc.insecure_channel(self.address(port), [("grpc.enable_http_proxy", 0)]) as channel:
                        reply = HealthStub(channel).Check(HealthCheckRequest(), timeout=timeout)
                    return reply.status == HealthCheckResponse.SERVING
                case {"tcpSocket": {"port": port}, "timeoutSeconds": timeout}:
                    host, number = self.address(port).split(":")
                    with socket.create_connection((host, number), timeout):
                        return True
                case other:
                    raise NotImplementedError(other)
        except httpx.TransportError, grpc.RpcError, OSError:
            return False

    def get(self, port, path, timeout=30):
        return self._node.http.get(f"http://{self.address(port)}{path}", timeout=timeout)

    def address(self, port):
        return f"{HOST}:{self._ports[_port_numbers(self._template).get(port, port)]}"

    def _await(self, probe):
        def passed():
            time.sleep(1)  # Ten pods probed without a pause would take the processor from those starting.
            assert not self._node.has_failed, "a pod that this one may be waiting for has failed"
            assert self.process.running, f"{self._name} exited:\n{self.process.log()[-4000:]}"
            return self.passes(probe)

        wait_until(passed, 480, f"the {probe} of {self._name}; see {self.process.log_file}")

    def _command(self, container):
        image = self._node.images[container["image"].rpartition("/")[2].partition(":")[0]]
        env = {"PATH": f"{image.bin}:{os.defpath}", "OMP_NUM_THREADS": "1", "HF_HUB_OFFLINE": "1"}
        for variable in container["env"]:
            if (value := self._value(variable)) is not None:
                env[variable["name"]] = value
        words = [*container.get("command", image.entrypoint), *container.get("args", [])]
        return ["env", "-i", *(f"{name}={value}" for name, value in env.items()), *map(self._translate, words)]

    def _value(self, variable):
        match variable:
            case {"value": value}:
                return self._translate(value)
            case {"valueFrom": {"secretKeyRef": {"name": name, "key": key} as source}}:
                secret = self._node.namespace.secret(name)
                return secret.get(key) if source.get("optional") else secret[key]
            case {"valueFrom": {"fieldRef": {"fieldPath": path}}}:
                return self._field(path)
        raise NotImplementedError(variable)

    def _field(self, path):
        kind, name = re.fullmatch(r"metadata\.(labels|annotations)\['(.+)'\]", path).groups()
        return self._template["metadata"][kind][name]

    def _translate(self, text):
        if text.startswith("/"):
            return f"{self._root}{text}"
        for number, free in self._ports.items():
            text = re.sub(rf"^(--port=)?{number}$", rf"\g<1>{free}", text)
        service = rf"(?<=//)([a-z][a-z-]*)(?:\.{self._node.namespace.name}\.svc)?:(\d+)"
        text = re.sub(service, lambda found: self._node.address(found[1], int(found[2])), text)
        return text.replace("0.0.0.0", HOST)

    def _volume(self, volume):
        match volume:
            case {"persistentVolumeClaim": {"claimName": name}}:
                return self._node.claim(name)
            case {"emptyDir": _}:
                files = {}
            case {"configMap": {"name": name}}:
                files = self._node.namespace.every("v1", "ConfigMap")[name]["data"]
            case {"downwardAPI": {"items": items}}:
                files = {item["path"]: self._field(item["fieldRef"]["fieldPath"]) for item in items}
            case {"secret": {"secretName": name} as source}:
                files = self._node.namespace.secret(name)
                files = {item["path"]: files[item["key"]] for item in source.get("items", [])} or files
            case other:
                raise NotImplementedError(other)
        (folder := self._root / "volumes" / volume["name"]).mkdir(parents=True)
        for name, text in files.items():
            (folder / name).write_text(text)
        return folder


def _port_numbers(template):
    return {port["name"]: port["containerPort"] for port in template["spec"]["containers"][0].get("ports", [])}
