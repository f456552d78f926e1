"""Where models come from, against a hub on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from canary.diagnostics import UnavailableError
from canary.models.catalogue import KNOWN
from canary.models.embedding import load_embedder
from canary.models.entailment import load_entailment_model
from tests.models.folders import (
    ENGLISH,
    INFERENCE,
    MULTILINGUAL,
    SMALLER_INFERENCE,
    offline,
    write_embedder,
    write_inference_model,
)


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        name, _, rest = self.path[1:].partition("/resolve/")
        file = self.server.folder / name / rest.partition("/")[2]
        body = file.read_bytes() if file.is_file() else b""
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(project):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder, server.asked = project.folder / "published", []
        address = f"http://127.0.0.1:{server.server_port}"
        server.env = offline(project.folder) | {"HF_ENDPOINT": address, "HF_HUB_OFFLINE": "0"}
        write_embedder(server.folder / ENGLISH)
        assertion = {"type": "similarity", "value": "hello there"}
        project.write("s.yaml", {"cases": [{"name": "a", "prompt": "hello there!", "assertions": [assertion]}]})
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_download_is_announced_and_then_the_hub_is_left_alone(project, hub):
    first = project.run("run", "s.yaml", "--json", env=hub.env)
    assert f"Downloading the model {ENGLISH}" in first.err and "Apache-2.0" in first.err
    hub.asked.clear()
    second = project.run("run", "s.yaml", "--json", env=hub.env)
    assert (second.code, second.err, hub.asked) == (0, "", [])
    assert ENGLISH in second.json["results"][0]["assertions"][0]["message"]


def test_offline_asks_nothing(project, hub):
    done = project.run("models", "pull", "s.yaml", env=hub.env | {"HF_HUB_OFFLINE": "1"})
    assert (done.code, hub.asked) == (3, [])


def test_a_default_model_is_fetched_at_its_pinned_revision(project, hub):
    assert project.run("models", "pull", "s.yaml", env=hub.env).code == 0
    assert {path.split("/")[4] for path in hub.asked if "/resolve/" in path} == {KNOWN[ENGLISH].revision}


@pytest.mark.parametrize("inference", [INFERENCE, SMALLER_INFERENCE])
def test_the_folder_comes_first_and_the_hub_supplies_the_rest(project, hub, inference):
    write_inference_model(project.folder / "models" / inference)
    done = project.run("models", "pull", "s.yaml", "--engine", "entailment", env=hub.env)
    assert done.code == 0 and f"[1/2] {ENGLISH}" in done.out and f"[2/2] {inference}" in done.out
    assert {path[1:].partition("/resolve/")[0] for path in hub.asked if "/resolve/" in path} == {ENGLISH}


def test_pull_fetches_what_it_can_and_names_what_it_cannot(project, hub):
    done = project.run("models", "pull", env=hub.env)
    assert done.code == 3 and f"{ENGLISH} (Apache-2.0) is ready" in done.out
    assert MULTILINGUAL in done.err and "the hub offers no ONNX file" in done.err
    assert "models pull" not in done.err
    assert f"tokenizer_config.json in {project.folder / 'models' / MULTILINGUAL}" in done.err


def test_pull_to_a_folder_serves_a_closed_network(project, hub):
    assert project.run("models", "pull", "s.yaml", "--to", "out", env=hub.env).code == 0
    assert not [file for file in (project.folder / "out").rglob("*") if file.is_symlink()]
    closed = offline(project.folder / "elsewhere") | {"LLM_CANARY_MODELS": "out"}
    assert project.run("run", "s.yaml", "--strict", env=closed).code == 0
    assert project.run("models", "pull", "s.yaml", "--to", "out", env=closed).code == 0
    assert project.run("models", "pull", "s.yaml", "--to", "s.yaml", env=closed).code == 2


def test_a_lexical_suite_needs_nothing(project):
    project.write("s.yaml", {"drift": {"engine": "lexical"}, "cases": [{"name": "a", "prompt": "hi"}]})
    assert project.run("models", "pull", "s.yaml", env=offline(project.folder)).out == "No model is needed.\n"


@pytest.mark.parametrize(
    ("file", "content", "says"),
    [
        ("onnx/model.onnx", None, "has no onnx/model.onnx"),
        ("onnx/model.onnx", "version https://git-lfs", "cannot be used"),
        ("tokenizer.json", "", "cannot be used"),
        ("config.json", "[", "cannot be used"),
    ],
)
def test_a_damaged_folder_says_so(tmp_path, file, content, says):
    folder = write_embedder(tmp_path / "model")
    (folder / file).unlink() if content is None else (folder / file).write_text(content)
    with pytest.raises(UnavailableError, match=says):
        load_embedder(str(folder), english=True)


def test_a_model_for_the_other_job_is_refused(tmp_path):
    with pytest.raises(UnavailableError, match="not an inference model"):
        load_entailment_model(str(write_embedder(tmp_path / "a")), english=True)
    with pytest.raises(UnavailableError, match="cannot be used"):
        load_embedder(str(write_inference_model(tmp_path / "b")), english=True)


@pytest.mark.parametrize(
    "labels", [("entailment", "neutral", "contradiction"), ("contradiction", "entailment", "neutral")]
)
def test_labels_are_read_in_the_models_own_order(tmp_path, labels):
    model = load_entailment_model(str(write_inference_model(tmp_path / "m", labels)), english=True)
    inferences = model.infer([("the tenant pays for it", "b"), ("a", "b"), ("perhaps", "b")] * 4)
    assert [(round(each.entailment), round(each.contradiction)) for each in inferences] == [(0, 1), (1, 0), (0, 0)] * 4
