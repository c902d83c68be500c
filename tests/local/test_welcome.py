import stat
import sys

from chalicelib.core.database import scalar
from chalicelib.local.welcome import welcome
from tests.support.admin import Client

URL = "http://127.0.0.1:8000"


def test_off_a_terminal_the_tokens_go_into_a_private_file(rt, tmp_path, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: False)
    file, other = tmp_path / "first-tokens.txt", tmp_path / "other"
    other.write_text("untouched")
    file.symlink_to(other)
    printed = welcome(rt, URL)
    assert str(file) in printed and "|" not in printed
    assert (stat.S_IMODE(file.lstat().st_mode), other.read_text()) == (0o600, "untouched")
    assert Client(rt, file.read_text().split()[-1]).get("/api/admin/tokens").status == 200


def test_a_terminal_shows_them_and_no_file_is_written(rt, tmp_path, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert welcome(rt, URL).count("|") == 2
    assert not list(tmp_path.iterdir())


def test_without_a_place_for_them_no_token_is_made(rt, tmp_path, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: False)
    rt.settings.postbox_home = tmp_path / "file"
    rt.settings.postbox_home.touch()
    assert "No token was made" in welcome(rt, URL)
    assert scalar(rt.db, "select count(*) from personal_access_tokens") == 0
