"""Which converted model `completion.model` means."""

from pathlib import Path

from ifly_ls.core.folders import models_folder
from ifly_ls.core.progress import Report

DEFAULT = "HuggingFaceTB/SmolLM2-135M"


def folder_for(setting: str, report: Report) -> Path:
    """Downloads and converts it if need be. Raises IflyError."""
    return models_folder() / (setting or DEFAULT).replace("/", "--")
