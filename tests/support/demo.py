import re
from contextlib import contextmanager
from urllib.parse import unquote

import requests

from tests.support.processes import Installation, eventually


class Demo:
    def __init__(self, url, printed):
        self.url = url
        self.admin_link, self.reader_link = re.findall(r"\S+#token=\S+", printed)
        self.http = requests.Session()
        self.http.headers["Authorization"] = f"Bearer {unquote(self.admin_link.split('=')[1])}"

    def rows(self, path):
        return self.http.get(self.url + path, timeout=30).json()["data"]


@contextmanager
def running_demo(folder, **variables):
    installation = Installation(folder, **variables)
    with installation.serving(command="demo") as server:
        eventually(lambda: "as a reader" in installation.log.read_text())
        yield Demo(server.url, installation.log.read_text())
