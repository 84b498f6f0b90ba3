"""``vnfake fakenewsnet``."""

import click

from vnfake.commands.fakenewsnet.data import export, import_
from vnfake.commands.fakenewsnet.learn import compare, drift, train
from vnfake.commands.fakenewsnet.use import feedback, predict
from vnfake.commands.options import InWorkingOrder


@click.group(cls=InWorkingOrder)
def fakenewsnet() -> None:
    """Classify a news item by how it spread.

    \b
    Example:
      vnfake fakenewsnet import news.csv shares.csv
      vnfake fakenewsnet train
      vnfake fakenewsnet predict
    """


for _command in (import_, train, compare, drift, predict, feedback, export):
    fakenewsnet.add_command(_command)
