"""What the subcommands that work on a whole catalog share."""

import os
import sys
from argparse import ArgumentParser

from ifly_ls.core.settings import Settings
from ifly_ls.workspace.configuration import Configuration


def add_database(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--database",
        metavar="URL",
        default=os.environ.get("IFLY_LS_DATABASE"),
        help="postgresql://…; default: $IFLY_LS_DATABASE, else SQLite in the data folder",
    )


def own_settings() -> Settings:
    """From config.toml alone: a server belongs to no project."""
    return Configuration(warn=lambda fault: print(f"ifly-ls: {fault}", file=sys.stderr)).general
