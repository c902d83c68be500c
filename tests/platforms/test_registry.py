import subprocess
import sys

import pytest

from chalicelib.core.database import scalar
from chalicelib.platforms.links import Link, find_links
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.profiles import columns
from chalicelib.profiles.history import ensure_profiles

KEYS = {"instagram": "some.one", "youtube": "UC" + "a" * 22}


def test_the_registry_the_models_and_the_database_know_the_same_platforms(rt):
    in_database = scalar(rt.db, "select enum_range(null::platform)::text[]")
    assert list(PLATFORMS) == list(columns.PLATFORMS) == in_database


@pytest.mark.parametrize("name", PLATFORMS)
def test_a_profile_is_found_by_its_key_and_its_address_reads_back(rt, name):
    ensure_profiles(rt, name, PLATFORMS[name].key_column, [KEYS[name]])
    query = "select profile_url(p), canonical_url from profile_by_key(%s, %s) p"
    ((url, stored_url),) = rt.db.execute(query, [name, KEYS[name]])
    assert find_links(url) == [Link(name, KEYS[name])]
    assert stored_url == url


def test_importing_the_registry_loads_no_large_library():
    script = "import sys, chalicelib.platforms.registry; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"psycopg", "pydantic", "requests", "boto3"} & set(loaded)
