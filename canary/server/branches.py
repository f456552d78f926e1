"""Fetching the latest run of a branch from a team server. This needs nothing from the `server` extra."""

from collections import defaultdict
from urllib.parse import urlencode

from canary.diagnostics import InputError
from canary.results.merging import merge_results
from canary.results.run import RunResult
from canary.results.stored import AnyResult, decode_result, encode_json
from canary.server.client import Client

RUNS_SEARCHED = 200


def latest_run(client: Client, suite: str, branch: str) -> tuple[AnyResult, str]:
    """The newest run that finished, with its shards joined, and its name in a report."""
    query = urlencode({"kind": "run", "name": suite, "branch": branch, "limit": RUNS_SEARCHED}, errors="replace")
    shards: defaultdict[object, dict[int, tuple[str, AnyResult]]] = defaultdict(dict)
    for listed in client.listing(f"/api/runs?{query}"):
        number = client.number(listed, "id")
        name = f"{branch} (run {number})"
        result = decode_result(encode_json(client.request("GET", f"/api/runs/{number}")[1].get("payload")), name)
        if not isinstance(result, RunResult) or result.stopped or result.selected:
            continue
        if any(case.status == "error" for case in result.results):
            continue
        if not result.shard:
            return result, name
        parts = shards[listed.get("commit"), result.shard.fingerprint, result.shard.count]
        parts.setdefault(result.shard.index, (name, result))
        if len(parts) == result.shard.count:
            return merge_results(list(parts.values())), name
    raise InputError(
        f"{client.url} has no complete run of '{suite}' on the branch '{branch}'",
        hint="run the suite on that branch with --server, or give --against a --json result file",
    )
