"""Middleware for vLLM, which imports it in its own environment: GET /recorded gives the requests since the last."""

import json


class Recorder:
    def __init__(self, app):
        self._app, self._requests, self._answered = app, [], 0

    async def __call__(self, scope, receive, send):
        if scope.get("path") == "/recorded":
            await send({"type": "http.response.start", "status": 200})
            await send({"type": "http.response.body", "body": json.dumps(self._requests).encode()})
            self._requests, self._answered = [], 0
        elif scope.get("method") == "POST":
            await self._record(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    async def _record(self, scope, receive, send):
        request = {"path": scope["path"], "body": "", "after": self._answered}
        self._requests.append(request)

        async def reading():
            message = await receive()
            request["body"] += message.get("body", b"").decode()
            if message["type"] == "http.disconnect":
                request.setdefault("dropped_after", self._answered)
            return message

        async def writing(message):
            if message["type"] == "http.response.start" and "dropped_after" not in request:
                request["dropped_after"] = None
                self._answered += 1
            await send(message)

        await self._app(scope, reading, writing)
