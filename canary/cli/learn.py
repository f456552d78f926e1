"""`llm-canary learn`"""

from collections.abc import Sequence

import click

from canary.cli.convert import log_options, show_warning
from canary.traces.log import Options


@click.command("learn")
@click.argument("files", metavar="TRACE...", nargs=-1, required=True, type=click.Path(readable=False, allow_dash=True))
@log_options
def command(files: Sequence[str], options: Options) -> None:
    """Propose a policy from logs of good runs.

    TRACE is a log, a folder of logs, or - for standard input. Save what is printed under a name that ends in .policy.
    """
    from canary.authoring.learning.learner import learn
    from canary.authoring.learning.logs import RereadableLogs
    from canary.authoring.learning.policy_text import policy_text
    from canary.traces.log_files import find_logs

    with RereadableLogs(find_logs(files, show_warning), show_warning, options) as logs:
        learned = learn(logs)
    # A policy is UTF-8, whatever the console's encoding.
    click.echo(policy_text(learned).encode(), nl=False)
