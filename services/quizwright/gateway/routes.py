"""The public API: which route calls which method."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import FieldDescriptor, MethodDescriptor

from quizwright.v1.bank_pb2_grpc import BankServiceStub
from quizwright.v1.file_pb2 import FilePiece
from quizwright.v1.gateway_pb2_grpc import GatewayServiceStub
from quizwright.v1.judge_pb2_grpc import JudgeServiceStub
from quizwright.v1.metrics_pb2_grpc import MetricsServiceStub
from quizwright.v1.preference_pb2_grpc import PreferenceServiceStub
from quizwright.v1.training_pb2_grpc import TrainingServiceStub

STUBS: dict[str, Any] = {
    "gateway": GatewayServiceStub,
    "preference": PreferenceServiceStub,
    "training": TrainingServiceStub,
    "bank": BankServiceStub,
    "metrics": MetricsServiceStub,
    "judge": JudgeServiceStub,
}


_HEADERS = {"Idempotency-Key": "request_id", "Last-Event-ID": "after", "If-Match": "etag"}


def method_of(service: str, rpc: str) -> MethodDescriptor:
    name = f"quizwright.v1.{service.title()}Service.{rpc}"
    method: MethodDescriptor = descriptor_pool.Default().FindMethodByName(name)
    return method


@dataclass(frozen=True)
class Route:
    """The request's one message field is the body, as JSON, or its one bytes field is, as a file.

    Its others come from the path, a header or the query. A request with several message fields is itself the body.
    """

    verb: str
    path: str
    service: str
    rpc: str
    slow: bool = False
    """It waits for a model or handles a whole file, so it has no quick deadline, and stops if the client goes away."""

    @cached_property
    def method(self) -> MethodDescriptor:
        return method_of(self.service, self.rpc)

    @cached_property
    def body(self) -> FieldDescriptor | None:
        return self._compound_fields[0] if len(self._compound_fields) == 1 else None

    @cached_property
    def body_is_request(self) -> bool:
        return len(self._compound_fields) > 1

    @cached_property
    def body_is_file(self) -> bool:
        return self.body is not None and self.body.type == FieldDescriptor.TYPE_BYTES

    @cached_property
    def reply_is_file(self) -> bool:
        return self.method.output_type is FilePiece.DESCRIPTOR

    @cached_property
    def path_fields(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)

    @cached_property
    def query_fields(self) -> list[str]:
        names = [] if self.body_is_request else [f.name for f in self.method.input_type.fields if f != self.body]
        return [name for name in names if name not in (*self.path_fields, "request_id", "etag")]

    @cached_property
    def headers(self) -> dict[str, str]:
        """By header, the field that it sets."""
        return {header: name for header, name in _HEADERS.items() if name in self.method.input_type.fields_by_name}

    @cached_property
    def status(self) -> int:
        return 201 if self.rpc.startswith("Create") else 204 if self.verb == "DELETE" else 200

    @cached_property
    def _compound_fields(self) -> list[FieldDescriptor]:
        return [
            field for field in self.method.input_type.fields if field.type in (field.TYPE_MESSAGE, field.TYPE_BYTES)
        ]


def _job_routes(collection: str, service: str, resource: str, *, slow_create: bool = False) -> list[Route]:
    return [
        Route("POST", collection, service, f"Create{resource}", slow_create),
        Route("GET", collection, service, f"List{resource}s"),
        Route("GET", collection + "/{id}", service, f"Get{resource}"),
        Route("GET", collection + "/{id}/events", service, f"Watch{resource}"),
        Route("POST", collection + "/{id}/cancel", service, f"Cancel{resource}"),
    ]


NEXT_PAIR = Route("GET", "/v1/profiles/{profile_id}/next-pair", "preference", "GetNextPair")

ROUTES = [
    Route("GET", "/v1/tenant", "gateway", "GetTenant"),
    Route("GET", "/v1/tenant/export", "gateway", "ExportTenant"),
    Route("DELETE", "/v1/tenant", "gateway", "DeleteTenant", slow=True),
    Route("POST", "/v1/profiles", "preference", "CreateProfile"),
    Route("GET", "/v1/profiles", "preference", "ListProfiles"),
    Route("GET", "/v1/profiles/{id}", "preference", "GetProfile"),
    Route("DELETE", "/v1/profiles/{id}", "preference", "DeleteProfile", slow=True),
    NEXT_PAIR,
    Route("GET", "/v1/profiles/{profile_id}/pairs", "preference", "ListPairs"),
    Route("GET", "/v1/profiles/{profile_id}/taste", "preference", "GetTaste"),
    Route("PUT", "/v1/pairs/{pair_id}/choice", "preference", "SetChoice"),
    Route("GET", "/v1/profiles/{profile_id}/choices", "preference", "ExportChoices"),
    Route("POST", "/v1/profiles/{profile_id}/choices", "preference", "ImportChoices", slow=True),
    Route("GET", "/v1/profiles/{profile_id}/adapter-versions", "training", "ListAdapterVersions"),
    Route("POST", "/v1/profiles/{profile_id}/adapter-versions/{number}/restore", "training", "RestoreAdapterVersion"),
    Route("GET", "/v1/profiles/{profile_id}/adapter-versions/{number}/download", "training", "DownloadAdapterVersion"),
    *_job_routes("/v1/training-jobs", "training", "TrainingJob"),
    *_job_routes("/v1/question-sets", "bank", "QuestionSet"),
    Route("GET", "/v1/questions", "bank", "ListQuestions"),
    Route("GET", "/v1/questions/{id}", "bank", "GetQuestion"),
    Route("PUT", "/v1/questions/{id}", "bank", "EditQuestion", slow=True),
    Route("POST", "/v1/questions/{id}/approve", "bank", "ApproveQuestion"),
    Route("POST", "/v1/questions/{id}/reject", "bank", "RejectQuestion"),
    Route("POST", "/v1/questions/{id}/regenerate", "bank", "CreateReplacement"),
    Route("GET", "/v1/questions/{question_id}/revisions", "bank", "ListRevisions"),
    Route("GET", "/v1/student-questions", "bank", "ListStudentQuestions"),
    Route("POST", "/v1/profiles/{profile_id}/imports", "bank", "CreateImport", slow=True),
    Route("GET", "/v1/imports", "bank", "ListImports"),
    Route("GET", "/v1/imports/{id}", "bank", "GetImport"),
    Route("POST", "/v1/imports/{import_id}/seed-style", "bank", "SeedStyle"),
    Route("DELETE", "/v1/imports/{id}", "bank", "DeleteImport", slow=True),
    Route("GET", "/v1/export", "bank", "ExportQuestions"),
    Route("GET", "/v1/export/losses", "bank", "GetExportLosses", slow=True),
    Route("POST", "/v1/documents", "bank", "CreateDocument", slow=True),
    Route("GET", "/v1/documents", "bank", "ListDocuments"),
    Route("GET", "/v1/documents/{id}", "bank", "GetDocument"),
    Route("GET", "/v1/documents/{document_id}/passages", "bank", "ListPassages"),
    Route("DELETE", "/v1/documents/{id}", "bank", "DeleteDocument"),
    *_job_routes("/v1/checks", "bank", "Check", slow_create=True),
    Route("GET", "/v1/checks/{check_id}/verdicts", "bank", "ListVerdicts"),
    Route("GET", "/v1/rubrics", "judge", "ListRubrics"),
    Route("POST", "/v1/comparisons", "judge", "CompareQuestions", slow=True),
    *_job_routes("/v1/evaluations", "metrics", "Evaluation"),
    Route("GET", "/v1/evaluations/{evaluation_id}/trials", "metrics", "ListTrials"),
    Route("GET", "/v1/evaluations/{evaluation_id}/report", "metrics", "DownloadReport"),
    Route("GET", "/v1/evaluations/{evaluation_id}/rating-sheet", "metrics", "DownloadRatingSheet"),
    Route("PUT", "/v1/evaluations/{evaluation_id}/ratings", "metrics", "SetRatings", slow=True),
    Route("GET", "/v1/evaluations/{evaluation_id}/agreement", "metrics", "GetAgreement", slow=True),
    Route("POST", "/v1/prompt-sets", "metrics", "CreatePromptSet", slow=True),
    Route("GET", "/v1/prompt-sets", "metrics", "ListPromptSets"),
    Route("GET", "/v1/prompt-sets/{id}", "metrics", "GetPromptSet"),
    Route("GET", "/v1/prompt-sets/{prompt_set_id}/problems", "metrics", "ListProblems"),
    Route("DELETE", "/v1/prompt-sets/{id}", "metrics", "DeletePromptSet"),
]
