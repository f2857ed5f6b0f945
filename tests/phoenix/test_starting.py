"""The documented way to start Phoenix is closed without a key, and serves the guide to GAIA."""

import grpc
import httpx
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2_grpc import TraceServiceStub

from tests.manual import follow
from tests.phoenix.phoenix_server import documented_variables


def test_each_start_has_new_secrets():
    first, second = documented_variables(), documented_variables()
    assert first["PHOENIX_HOST"] == "127.0.0.1"
    names = ("PHOENIX_SECRET", "PHOENIX_ADMIN_SECRET")
    assert len({variables[name] for variables in (first, second) for name in names}) == 4


def test_neither_port_takes_a_request_without_the_key(shared_server):
    assert httpx.get(f"{shared_server.endpoint}/v1/projects", trust_env=False).status_code == 401
    address, direct = f"127.0.0.1:{shared_server.grpc_port}", [("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(address, direct) as channel:
        export = TraceServiceStub(channel).Export
        with pytest.raises(grpc.RpcError) as refusal:
            export(ExportTraceServiceRequest())
        assert refusal.value.code() == grpc.StatusCode.UNAUTHENTICATED
        key = [("authorization", f"Bearer {shared_server.key}")]
        assert export(ExportTraceServiceRequest(), metadata=key).ByteSize() == 0


def test_the_guide_s_answers_arrive(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PHOENIX_ENDPOINT", server.endpoint)
    printed = follow("gaia.md", tmp_path)
    assert printed.count(server.endpoint) == 2
    names = {span["name"] for span in server.spans("default")}
    assert {"✓ How many legs have three spiders?", "✗ Which planet is nearest the sun?"} <= names
