"""Calls a hub's RPCs by name, with requests and answers as Protocol Buffers' JSON."""
import functools
import importlib
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tests.harness.program import PATIENCE_SECONDS, ROOT, Json

# Debian 12 has no types for these.
grpc: Any = importlib.import_module("grpc")
descriptor_pb2: Any = importlib.import_module("google.protobuf.descriptor_pb2")
json_format: Any = importlib.import_module("google.protobuf.json_format")
message_factory: Any = importlib.import_module("google.protobuf.message_factory")


@functools.cache
def _api() -> tuple[dict[str, Any], dict[str, Any]]:
    """The messages' classes by their full names, and each RPC's path and description."""
    protos = sorted((ROOT / "proto/ingot/v1").glob("*.proto"))
    with tempfile.NamedTemporaryFile() as out:
        subprocess.run(["protoc", f"--proto_path={ROOT}/proto", "--include_imports",
                        f"--descriptor_set_out={out.name}", *protos], check=True)
        files = descriptor_pb2.FileDescriptorSet.FromString(Path(out.name).read_bytes()).file
    methods = {method.name: (f"/{file.package}.{service.name}/{method.name}", method)
               for file in files for service in file.service for method in service.method}
    return message_factory.GetMessages(files), methods


def encode(rpc: str, **request: Any) -> bytes:
    classes, methods = _api()
    message = classes[methods[rpc][1].input_type[1:]]()
    return bytes(json_format.ParseDict(request, message).SerializeToString())


class GrpcClient:
    """A connection of its own. A failed call raises grpc.RpcError."""

    def __init__(self, address: str) -> None:
        self.channel = grpc.insecure_channel(address, [
            ("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1),
            ("grpc.http2.bdp_probe", 0)])  # Or it would take in megabytes that nobody has read.

    def __enter__(self) -> "GrpcClient":
        return self

    def __exit__(self, *_: object) -> None:
        self.channel.close()

    def call(self, rpc: str, **request: Any) -> Json:
        return dict(self.start(rpc, encode(rpc, **request)).result())

    def start(self, rpc: str, request: bytes) -> Any:
        """A future of the one answer."""
        return self._stub(self.channel.unary_unary, rpc).future(request, PATIENCE_SECONDS)

    def stream(self, rpc: str, requests: Iterable[bytes], raw: bool = False) -> Any:
        """An iterator of the answers, for a call of any kind. Raw ones are left as bytes."""
        return self._stub(self.channel.stream_stream, rpc, raw)(iter(requests), PATIENCE_SECONDS)

    @staticmethod
    def _stub(kind: Any, rpc: str, raw: bool = False) -> Any:
        classes, methods = _api()
        path, method = methods[rpc]
        if raw:
            return kind(path)
        answer = classes[method.output_type[1:]]
        return kind(path, response_deserializer=lambda data: json_format.MessageToDict(
            answer.FromString(data), preserving_proto_field_name=True))
