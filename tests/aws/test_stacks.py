import io
import json

import pytest

from chalicelib.aws.project import infra
from chalicelib.aws.stage import Stage
from chalicelib.core.console import Console


@pytest.mark.filterwarnings("ignore:Tried to parse")
def test_motos_cloudformation_creates_the_part_of_the_foundation_that_it_knows(account):
    stage = Stage("trial", Console(io.StringIO(), io.StringIO()))
    stack, template = stage.stack("foundation"), infra("shared")
    template["Outputs"] = {"DeploymentsBucket": template["Outputs"]["DeploymentsBucket"]}
    assert stack.recover() is None
    for _ in range(2):
        state = stack.apply({"Stage": "trial"}, TemplateBody=json.dumps(template))
    assert state.parameters["Stage"] == "trial"
    assert account.client("s3").list_objects_v2(Bucket=stage.bucket)["KeyCount"] == 0
