"""Quizwright in its cluster form: seven processes, on Kafka with SASL and TLS, PostgreSQL and vLLM."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx
import psycopg

from quizwright.cli.services import Service
from tests.support.api import Api
from tests.support.certificates import make_certificates
from tests.support.processes import HOST, Process, free_port
from tests.support.product import Command, quizwright


class Cluster:
    def __init__(self, folder, postgres, kafka, vllm, **settings):
        self.folder, self.postgres, self.kafka, self.vllm = folder, postgres, kafka, vllm
        self.adapters = vllm.adapters_dir
        name, port, ports = f"test_{secrets.token_hex(4)}", free_port(), {service: free_port() for service in Service}
        self.ports = ports
        self.url = f"http://{HOST}:{port}"
        self.settings = {
            "port": port,
            "data": self.adapters.parent,
            "database_url": postgres.create_database(),
            "model": vllm.model,
            "vllm__url": vllm.url,
            "vllm__api_key": vllm.api_key,
            "service_token": secrets.token_hex(8),
            "lease_seconds": 8,
            "retry_seconds": 2,
            "promotion_questions": 0,
            **{f"peers__{service}": f"{HOST}:{port}" for service, port in ports.items()},
            **{f"tls__{key}": path for key, path in make_certificates(folder / "tls")._asdict().items()},
            **{f"kafka__{key}": value for key, value in kafka.client_settings(name).items()},
            **settings,
        }
        self.services = {service.value: self.replica(service, service, port) for service, port in ports.items()}

    def replica(self, service, name, port=0, *, role=None, **settings):
        arguments = ["serve", service, *(["--role", role] if role else [])]
        return Command(name, arguments, self.folder, **self.settings | settings, grpc_port=port)

    def __getitem__(self, name):
        return {"postgres": self.postgres, "kafka": self.kafka, "vllm": self.vllm, **self.services}[name]

    @contextmanager
    def running(self):
        self._command("migrate")
        with ExitStack() as stack, ThreadPoolExecutor(len(self.services)) as threads:
            for service in self.services.values():
                stack.callback(service.stop)
            list(threads.map(Process.start, self.services.values()))
            yield self

    def new_tenant(self):
        api = Api(self.url, self._command("create-key", secrets.token_hex(4)).strip())
        api.patience = 400
        return api

    def query(self, sql, *parameters):
        with psycopg.connect(self.settings["database_url"]) as connection:
            return connection.execute(sql, parameters).fetchall()

    def is_ready(self):
        return httpx.get(f"{self.url}/readyz", trust_env=False).is_success

    def _command(self, *arguments):
        result = quizwright(*arguments, **self.settings)
        assert result.returncode == 0, result.stderr
        return result.stdout
