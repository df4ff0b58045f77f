"""Calls a hub's HTTP interface, and holds each exchange to the description that it serves."""
import dataclasses
import http.client
import json
import re
from collections.abc import Iterable
from typing import Any

from tests.harness.program import PATIENCE_SECONDS, Json

TYPES = {"object": dict, "array": list, "string": str, "integer": int, "boolean": bool}


@dataclasses.dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self) -> Any:
        return json.loads(self.text)

    @property
    def message(self) -> str:
        return str(self.json["error"]["message"])


class HttpClient:
    def __init__(self, address: str) -> None:
        self.address = address
        self.description: Json = self.send("GET", "/v1/openapi.json").json
        self.answered: set[tuple[str, str]] = set()  # Each operation, with its statuses so far.

    def send(self, method: str, target: str, body: bytes | Iterable[bytes] | None = None,
             headers: dict[str, str] | None = None) -> Answer:
        connection = http.client.HTTPConnection(self.address, timeout=PATIENCE_SECONDS)
        try:
            connection.request(method, target, body, headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode())
        finally:
            connection.close()

    def call(self, method: str, target: str, body: object = None, *, status: int = 200,
             **named: str) -> Answer:
        """A body that is not text goes as JSON. A header is named with `_` for `-`."""
        headers = {name.replace("_", "-"): value for name, value in named.items()}
        data = None
        if body is not None:
            headers.setdefault("Content-Type", "application/json")
            data = (body if isinstance(body, str) else json.dumps(body)).encode()
        answer = self.send(method, target, data, headers)
        assert answer.status == status, f"{method} {target}: {answer.status} {answer.text[:500]}"
        assert answer.headers["X-Content-Type-Options"] == "nosniff"
        self._check_described(method, target.split("?")[0], answer)
        return answer

    def promised(self) -> set[tuple[str, str]]:
        return {(operation["operationId"], status)
                for operations in self.description["paths"].values()
                for operation in operations.values()
                for status in operation["responses"] if status != "default"}

    def _check_described(self, method: str, path: str, answer: Answer) -> None:
        [operation] = [operations[method.lower()]
                       for pattern, operations in self.description["paths"].items()
                       if re.fullmatch(re.sub(r"{\w+}", "[^/]+", pattern), path)]
        status = str(answer.status) if answer.status < 400 else "default"
        self.answered.add((operation["operationId"], status))
        if content := operation["responses"][status].get("content"):
            media = answer.headers.get_content_type()
            value = answer.json if media == "application/json" else answer.text
            self._check_value(value, (content.get(media) or content["*/*"])["schema"])
        else:
            assert not answer.text

    def _check_value(self, value: Any, schema: Json) -> None:
        if "$ref" in schema:
            schema = self.description["components"]["schemas"][schema["$ref"].split("/")[-1]]
        if value is None and schema.get("nullable"):
            return
        assert isinstance(value, TYPES[schema["type"]]), (value, schema)
        assert value in schema.get("enum", [value]), (value, schema)
        if isinstance(value, dict):
            assert value.keys() >= set(schema.get("required", [])), (value, schema)
            for name in value.keys() & schema.get("properties", {}).keys():
                self._check_value(value[name], schema["properties"][name])
        elif isinstance(value, list):
            for item in value:
                self._check_value(item, schema["items"])
