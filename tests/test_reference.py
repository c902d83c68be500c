import json

import pytest
from openapi_spec_validator import validate

from tests.reference import DOCS, pages
from tests.schema_page import schema_page


@pytest.mark.parametrize("name", pages())
def test_the_generated_page_is_current(name):
    assert (DOCS / name).read_text("utf-8") == pages()[name], "run `make docs`"


def test_the_schema_page_is_current(rt):
    assert (DOCS / "schema.md").read_text("utf-8") == schema_page(rt.db), "run `make docs`"


def test_the_openapi_document_is_valid():
    document = json.loads(pages()["openapi.json"])
    validate(document)
    assert "/api/collector/jobs/{job}/complete" in document["paths"]
