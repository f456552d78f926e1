"""The test of a whole suite for drift. It needs the cases' scores alone, so that merged shards are tested again."""

import math

from msgspec.structs import replace

from canary.results.chance import chance_of_standing_out
from canary.results.check import CheckResult
from canary.results.common import FAILED, PASSED
from canary.results.summaries import worst


def concluded(result: CheckResult) -> CheckResult:
    """With its verdict. If the suite drifted, the findings that weighed most join the drifts, as warnings."""
    drifts = [drift for drift in result.drifts if not drift.evidence]
    failed = any(drift.severity == "error" for drift in drifts)
    if variation := result.variation:
        limit = variation.limit_for(result.shard)
        variation = replace(variation, limit=limit, verdict="too few", p_value=1)
        if scores := [case.scores for case in variation.cases]:
            variation.p_value = chance_of_standing_out(scores)
            if variation.p_value <= limit:
                variation.verdict, failed = "drifted", True
                drifts += (drift for case in variation.heaviest for drift in case.findings)
            elif sum(math.log(len(row)) for row in scores) >= -math.log(limit):
                variation.verdict = "steady"
    exit_code = worst(result.run.exit_code, FAILED if failed else PASSED)
    return replace(result, drifts=drifts, variation=variation, exit_code=exit_code, passed=exit_code == PASSED)
