"""Options that several ``fakenewsnet`` commands share."""

import click

data_option = click.option(
    "--data", metavar="NAME", help="The data set.  [default: the one imported last]"
)
run_option = click.option("--run", metavar="NAME", help="The run.  [default: the one trained last]")
month_first_option = click.option("--month-first", is_flag=True, help="Read 03/04/2024 as 4 March.")
encoder_option = click.option(
    "--encoder",
    metavar="NAME",
    default="distilbert/distilbert-base-uncased",
    show_default=True,
    callback=lambda ctx, param, name: None if name == "none" else name,
    help="A Hugging Face model or folder for profile text and the DistilBERT row, or none.",
)
