"""`harvester bot CONFIG`."""

from __future__ import annotations

import argparse

from harvester.cli import UsageError
from harvester.errors import InputError, needs_extra

with needs_extra("alerts"):
    from harvester.alerts.telegram.bot import Bot
    from harvester.cli.poll import add_config_argument, load_config, run_until_signal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_argument(parser)


def run(args: argparse.Namespace) -> int:
    try:
        bot = Bot(load_config(args.config))
    except InputError as error:
        raise UsageError(str(error)) from None
    run_until_signal(bot.run, bot.stop)
    return 0
