"""Generated requests, valid and not, get no 500 and only replies that the document describes."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from chalicelib.local.gateway import Gateway
from chalicelib.web import openapi
from chalicelib.web.application import ROUTES

EXAMPLES = 20  # For each operation, valid and invalid together.

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.mark.parametrize("root", ["/api/v1", "/api/admin"])
def test_generated_requests_get_described_replies(admin, filled, root):
    document = openapi.document(route for route in ROUTES if route.path.startswith(root))
    schema = schemathesis.openapi.from_dict(document | {"servers": [{"url": "/"}]})
    schema.config.generation.update(with_security_parameters=False)
    gateway = Gateway(admin.app)
    caller = {"REMOTE_ADDR": "127.0.0.1", "HTTP_AUTHORIZATION": f"Bearer {admin.token}"}
    schema.app = lambda environ, start: gateway(environ | caller, start)
    statuses = []
    for found in schema.get_all_operations():
        operation = found.ok()
        existing = filled.get(operation.path.split("/")[3])
        cases = st.one_of(operation.as_strategy(mode) for mode in schemathesis.GenerationMode)

        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=HealthCheck)
        @given(cases, st.sampled_from([existing, existing, None]))
        def call(case, real_id):
            if real_id and "id" in (case.path_parameters or {}):
                case.path_parameters["id"] = real_id
            reply = case.call()
            statuses.append(reply.status_code)
            case.validate_response(reply, checks=CHECKS)

        call()
    assert statuses.count(200) > len(statuses) / 10 and 422 in statuses and 401 not in statuses
