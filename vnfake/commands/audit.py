"""``vnfake audit``."""

import click

from vnfake.commands.output import echo, echo_json, json_option, some
from vnfake.store import Workspace


@click.command()
@json_option
@click.pass_obj
def audit(workspace: Workspace, as_json: bool) -> None:
    """Say what in the data would make a score misleading.

    Looks at imbalance, copies, conflicting and doubtful labels, words without vectors, the
    graph, and how far source, category, date, length or any imported column gives the label away.

    \b
    Example:
      vnfake audit
    """
    workspace.require_articles()
    from vnfake.evaluation.audit import audit

    findings = audit(workspace)
    if as_json:
        echo_json({"findings": findings})
        return
    for finding in findings:
        kind, *_ = finding.check.split(":")
        echo(f"{'!' if finding.warning else ' '} {kind:10} {finding.summary}")
        if finding.ids:
            echo(f"{'':13}{some(finding.ids)}")
