"""A real `llm-canary serve` on a free loopback port."""

import os
import re
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import httpx2

from tests.conftest import COMMAND

TOKEN = "token-of-the-test-server"
SUITE = {"name": "s", "cases": [{"name": "a", "prompt": "hi", "assertions": [{"type": "contains", "value": "hi"}]}]}

# A server may outlive one test, so `own_environment` has not always run.
_NOT_INHERITED = ("OPENAI_", "AZURE_OPENAI_", "ANTHROPIC_", "CANARY_", "GITHUB_", "GITLAB_", "CI_")


class LiveServer:
    def __init__(self, process, url, database, token, log):
        self.process, self.url, self.database, self.token, self._log = process, url, database, token, log
        self.http = self.client({"Authorization": f"Bearer {token}"} if token else {})
        self.env = {"CANARY_SERVER": url, "CANARY_TOKEN": token or ""}
        """For `project.run(..., env=server.env)`."""

    def client(self, headers=None):
        """One without the token."""
        return httpx2.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False)

    def ok(self, method, path, body=None):
        response = self.http.request(method, path, json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def dump(self):
        """Every byte that is stored, the write-ahead log included."""
        return b"".join(path.read_bytes() for path in self.database.parent.glob(f"{self.database.name}*"))

    def rows(self, query):
        with closing(sqlite3.connect(self.database, isolation_level=None)) as connection:
            return connection.execute(query).fetchall()

    @property
    def errors(self):
        return self._log.read_text(errors="replace")

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def serving(database, *flags, token=TOKEN, env=None):
    """The server works in the database's folder. A traceback in its log fails the test."""
    database.parent.mkdir(parents=True, exist_ok=True)
    log = database.with_name("server.log")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            [COMMAND, "serve", "--port", "0", "--db", database, *flags],
            cwd=database.parent,
            env=inherited | ({"CANARY_TOKEN": token} if token else {}) | (env or {}),
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as process,
    ):
        try:
            address = re.search(r"http://\S+", process.stdout.readline())
            assert address, log.read_text()
            server = LiveServer(process, address[0], database, token, log)
            with closing(server.http):
                server.ok("GET", "/healthz")
                yield server
        finally:
            process.terminate()
    assert "Traceback" not in server.errors, server.errors


def answering(name="s", **answers):
    """A suite with a case for each keyword, which its bot answers with the value."""
    responses = [{"match": f"^{case}$", "text": text} for case, text in answers.items()]
    return {
        "name": name,
        "providers": [{"name": "fixture", "options": {"responses": responses}}],
        "drift": {"engine": "lexical"},
        "cases": [
            {"name": case, "prompt": case, "assertions": ['output does not contain "sorry"']} for case in answers
        ],
    }


def refused(response, status=400):
    """The reasons, as one text."""
    assert response.status_code == status, response.text
    assert response.json()["diagnostics"]
    return response.json()["detail"]
