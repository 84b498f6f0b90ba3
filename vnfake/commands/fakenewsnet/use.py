"""``vnfake fakenewsnet predict`` and ``feedback``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vnfake.commands.fakenewsnet.options import data_option, month_first_option, run_option
from vnfake.commands.options import device_option
from vnfake.commands.output import count, echo, echo_json, echo_table, json_option
from vnfake.store import Workspace

if TYPE_CHECKING:
    from vnfake.fakenewsnet.predict import Sharer
    from vnfake.fakenewsnet.update import Update


@click.command()
@click.argument("inputs", metavar="[ID|PATH]...", nargs=-1)
@click.option("--title", help="The headline of an item that has no shares yet.")
@click.option("--text", help="Its text.")
@click.option("--source", help="Its domain or address, in case that source is flagged.")
@click.option(
    "--min-shares",
    type=click.IntRange(1),
    default=5,
    show_default=True,
    help="With fewer, the text model answers.",
)
@click.option(
    "--top", type=click.IntRange(0), default=3, show_default=True, help="Sharers to list."
)
@month_first_option
@data_option
@run_option
@json_option
@click.pass_obj
def predict(workspace: Workspace, as_json: bool, **options: Any) -> None:
    """Judge items: by their spread if they have enough shares, else by their words.

    Takes ids of imported items, or paths as import does. With none, it judges the unlabelled
    items or, if there are none, the test items.

    \b
    Example:
      vnfake fakenewsnet predict new/news.csv new/shares.csv
      vnfake fakenewsnet predict --title "Senator bans the moon"
    """
    given = {name: options.pop(name) for name in ("title", "text", "source")}
    words = {name: value.strip() for name, value in given.items() if value is not None}
    if words and not (words.get("title") or words.get("text")):
        raise click.UsageError("Give some words with --title or --text.")
    from vnfake.fakenewsnet.predict import predict

    for one in predict(workspace, **words, **options):
        if as_json:
            echo_json(one)
            continue
        p_fake = "no score" if one.p_fake is None else f"p(fake) = {one.p_fake:.2f}"
        echo(f"{one.id}  {one.verdict}  {p_fake}  {' '.join(one.title.split())[:80]}".rstrip())
        echo(f"  {(one.model or 'no').capitalize()} model: {one.reason}.")
        if one.sharers:
            echo(f"  Most attention: {', '.join(map(_sharer, one.sharers))}.")


@click.command()
@click.argument("items", metavar="[ID]...", nargs=-1)
@click.option("--source", "sources", metavar="DOMAIN", multiple=True, help="A source to flag.")
@click.option(
    "--label", type=click.Choice(["fake", "real", "none"]), help="The flag; none withdraws one."
)
@click.option(
    "--shares",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A table of new shares of imported items.",
)
@month_first_option
@data_option
@run_option
@device_option
@json_option
@click.pass_obj
def feedback(workspace: Workspace, label: Any, as_json: bool, **options: Any) -> None:
    """Flag items or sources, or add shares, and update the model.

    Feedback is always kept; the updated model only if it validates no worse. With no arguments,
    lists the flags.

    \b
    Example:
      vnfake fakenewsnet feedback pol0007 --label fake
      vnfake fakenewsnet feedback --source example.com --label real
      vnfake fakenewsnet feedback --shares today.csv
    """
    if bool(label) != bool(options["items"] or options["sources"]):
        raise click.UsageError("--label goes with an ID or --source, and they go with it.")
    from vnfake.fakenewsnet.feedback import give_feedback

    done = give_feedback(workspace, label=None if label == "none" else label, **options)
    if as_json:
        echo_json(done)
    elif label or options["shares"]:
        flags = "Withdrew" if label == "none" else "Stored"
        echo(f"{flags} {count(done.flagged, 'flag')}. Added {count(done.new_shares, 'share')}.")
        echo(_outcome(done.update))
    else:
        rows = [("item", *flag) for flag in done.item_flags.items()]
        rows += [("source", *flag) for flag in done.source_flags.items()]
        echo_table(["Kind", "Name", "Flag"], rows)
        echo(f"Shares added: {done.added_shares:,}.")


def _sharer(sharer: Sharer) -> str:
    when = "a share" if sharer.delay is None else f"the share at +{sharer.delay:,.0f} s"
    who = sharer.user or (f"share {sharer.share_id}" if sharer.share_id else when)
    return f"{' '.join(who.split())} ({sharer.attention:.0%})"


def _outcome(update: Update | None) -> str:
    if update is None:
        return "There is no model yet. `vnfake fakenewsnet train` will use this."
    if not update.learned:
        return f"No training item of run {update.run} changed. Predictions use this from now on."
    before, after = update.before, update.after
    if not before or not after:
        return "No validation item is left to check an update on. Run `vnfake fakenewsnet train`."
    change = (
        f"validation loss {before.loss:.3f} to {after.loss:.3f}, accuracy {before.accuracy:.3f} "
        f"to {after.accuracy:.3f}"
    )
    if after.text_loss != before.text_loss:
        change += f", the text model's loss {before.text_loss:.3f} to {after.text_loss:.3f}"
    if update.kept:
        return f"Updated run {update.run} with {count(update.learned, 'item')}: {change}."
    return (
        f"Kept the previous model, because the update did worse: {change}. Predictions and the "
        "next `train` still use this feedback."
    )
