"""`llm-canary explain`"""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import click

from canary.cli.console import echo, paint_for, show_diagnostics
from canary.cli.options import PATH, language_option, use_default_language
from canary.cli.report_paths import check_report_paths
from canary.cli.reporting import print_json
from canary.reports.text import escape_ci_commands, visible
from canary.support.files import read_text, reserved_for_output, write_atomically
from canary.wording import LANGUAGES, Language, chosen_language, reader_language
from canary.wording.labels import label

if TYPE_CHECKING:
    from canary.documents.policy import Policy

MAX_COLUMNS = 110

_PRINTED = Path("-")


@click.command("explain")
@click.argument("policy_file", metavar="POLICY", type=PATH)
@language_option
@click.option(
    "--md",
    "page_file",
    type=PATH,
    metavar="[FILE]",
    is_flag=False,
    flag_value=str(_PRINTED),
    help="Write a Markdown page for sign-off. With no FILE, print it.",
)
@click.option("--ir", "as_ir", is_flag=True, help="Print the rules as JSON, as the engine holds them.")
@click.option(
    "--translate",
    "target",
    type=click.Choice(LANGUAGES, case_sensitive=False),
    help="Print the policy's file with its sentences in this language.",
)
def command(policy_file: Path, page_file: Path | None, as_ir: bool, target: Language | None) -> None:
    """Say what each rule of a policy means, with a trace that passes beside one that fails."""
    from canary.authoring.explain.explaining import explain_policy
    from canary.authoring.explain.ir_json import ir_document
    from canary.authoring.explain.markdown import sign_off_page
    from canary.documents.policy_loader import load_policy
    from canary.reports.rule_explanations import render_entry

    if target and (as_ir or page_file):
        raise click.UsageError("--translate prints a policy; it cannot go with --ir or --md.")
    if as_ir and page_file == _PRINTED:
        raise click.UsageError("--ir already takes standard output; give --md a file name.")
    written = {"--md": page_file} if page_file and page_file != _PRINTED else {}
    check_report_paths(written, [policy_file], json=as_ir)
    with reserved_for_output(written.values()):
        policy = load_policy(policy_file, needs_rules=False)
    show_diagnostics(policy.warnings)
    use_default_language(policy.language)
    if target:
        _print_translation(policy_file, policy, target)
        return
    language = reader_language()
    if page_file:
        page = visible(sign_off_page(policy, list(explain_policy(policy, language)), language))
        if written:
            write_atomically(page_file, page)
            echo(escape_ci_commands(label("Wrote {file}", file=visible(str(page_file)))), err=True)
        else:
            click.echo(escape_ci_commands(page).encode(errors="replace"), nl=False)
    if as_ir:
        print_json(ir_document(policy.ruleset))  # type: ignore[arg-type]
    elif not page_file:
        columns, paint = min(shutil.get_terminal_size((MAX_COLUMNS, 0)).columns, MAX_COLUMNS), paint_for()
        for entry in explain_policy(policy, chosen_language()):
            echo(render_entry(entry, columns, paint))


def _print_translation(file: Path, policy: "Policy", language: Language) -> None:
    from canary.authoring.translation import translate

    text, warnings = translate(read_text(file), policy, language)
    show_diagnostics(warnings)
    # A policy is UTF-8, whatever the console's encoding.
    click.echo(visible(text).encode(), nl=False)
