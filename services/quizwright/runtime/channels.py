"""Calling other services. Every call has a deadline, says whom it is for, and raises Quizwright's errors."""

import json
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any

import grpc
from google.protobuf.message import Message

from quizwright.errors import BY_CODE, DeadlineExceeded, InvalidArgument, QuizwrightError, Unavailable
from quizwright.runtime import wire
from quizwright.runtime.caller import caller
from quizwright.runtime.settings import TlsSettings

QUICK_SECONDS = 10.0
"""The deadline of a call that sets none."""
SLOW_SECONDS = 3600.0
"""For streams, and for calls that wait their turn at a model or at reading a file."""

_OPTIONS = [
    ("grpc.service_config", json.dumps({"loadBalancingConfig": [{"round_robin": {}}]})),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.enable_http_proxy", 0),
    ("grpc.max_receive_message_length", wire.MAX_MESSAGE_BYTES),
    # Otherwise a call to a server that froze or vanished would wait out its whole deadline.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.keepalive_timeout_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
]


class Channels:
    def __init__(self, addresses: Mapping[str, str], token: str, tls: TlsSettings | None) -> None:
        self._addresses = addresses
        self._credentials = tls and grpc.ssl_channel_credentials(tls.ca_file.read_bytes())
        self._token = token
        self._open: dict[str, grpc.aio.Channel] = {}

    def raw(self, service: str) -> grpc.aio.Channel:
        if service not in self._addresses:
            raise InvalidArgument(f"set QUIZWRIGHT_PEERS__{service.upper()} to the {service} service's host:port")
        address = self._addresses[service]
        if address not in self._open:
            self._open[address] = (
                grpc.aio.secure_channel(address, self._credentials, _OPTIONS)
                if self._credentials
                else grpc.aio.insecure_channel(address, _OPTIONS)
            )
        return self._open[address]

    def stub[Stub](self, service: str, stub_type: Callable[[Any], Stub]) -> Stub:
        return stub_type(_Channel(service, self.raw(service), self._token))

    async def close(self) -> None:
        for channel in self._open.values():
            await channel.close()


class _Channel:
    """The two methods that a generated stub asks of its channel. An interceptor cannot change what a stream raises."""

    def __init__(self, service: str, channel: grpc.aio.Channel, token: str) -> None:
        self._service = service
        self._channel = channel
        self._token = token

    def unary_unary(self, method: str, **codecs: Any) -> Callable[..., Any]:
        invoke = self._channel.unary_unary(method, **codecs)

        async def call(request: Message, **options: float) -> Any:
            try:
                return await invoke(request, metadata=self._metadata(), timeout=options.get("timeout", QUICK_SECONDS))
            except grpc.aio.AioRpcError as error:
                raise self._translate(error) from error

        return call

    def unary_stream(self, method: str, **codecs: Any) -> Callable[..., Any]:
        invoke = self._channel.unary_stream(method, **codecs)

        async def call(request: Message) -> AsyncIterator[Any]:
            replies = invoke(request, metadata=self._metadata(), timeout=SLOW_SECONDS)
            try:
                async for reply in replies:
                    yield reply
            except grpc.aio.AioRpcError as error:
                raise self._translate(error) from error
            finally:
                replies.cancel()

        return call

    def _metadata(self) -> tuple[tuple[str, str], ...]:
        return (
            (wire.TOKEN, f"Bearer {self._token}"),
            (wire.TENANT_ID, caller().tenant_id),
            (wire.REQUEST_ID, caller().request_id),
        )

    def _translate(self, error: grpc.aio.AioRpcError) -> QuizwrightError:
        trailers = {key: str(value) for key, value in error.trailing_metadata() or ()}
        if wire.FOR_THE_CALLER in trailers:
            retry_after = float(trailers[wire.RETRY_AFTER]) if wire.RETRY_AFTER in trailers else None
            return BY_CODE[error.code().name](error.details() or "", retry_after=retry_after)
        match error.code():
            case grpc.StatusCode.DEADLINE_EXCEEDED:
                return DeadlineExceeded(f"the {self._service} service did not answer in time")
            case grpc.StatusCode.UNAUTHENTICATED:
                return QuizwrightError(f"the {self._service} service has a different QUIZWRIGHT_SERVICE_TOKEN")
            case _:
                return Unavailable(f"the {self._service} service is unavailable", retry_after=1)
