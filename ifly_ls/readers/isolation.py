"""Converting a document in a worker, so that a hostile file costs only itself."""

import logging
import warnings
from importlib import import_module

from ifly_ls.core.errors import IflyError, InputError, require
from ifly_ls.core.text import printable
from ifly_ls.core.workers import HUNG, SWELLED, Pool, WorkerFailed
from ifly_ls.readers.article import Article

MAX_SECONDS = 60.0
MAX_MEMORY = 1 << 30
_LIBRARIES = {  # of each module in `formats/`
    "html": ("lxml", "markdownify"),
    "docx": ("lxml", "markdownify", "mammoth"),
    "pdf": ("lxml", "pypdf"),
}
# Kept for a minute, because importing a converter takes longer than most documents do.
READERS = Pool("reader", size=4, idle_seconds=60)


def convert_apart(kind: str, data: bytes) -> Article:
    try:
        with READERS.worker() as worker:
            article: Article = worker.run(
                f"{__name__}:convert", kind, data, seconds=MAX_SECONDS, max_memory=MAX_MEMORY
            )
    except WorkerFailed as failure:
        reasons = {
            HUNG: f"reading it took more than {MAX_SECONDS:g} s.",
            SWELLED: f"reading it took more than {MAX_MEMORY >> 20} MiB of memory.",
        }
        raise InputError(reasons.get(failure.reason, "it crashed the reader.")) from None
    return article


def convert(kind: str, data: bytes) -> Article:
    """Runs in the worker."""
    logging.disable()  # the libraries remark on every oddity of a file
    warnings.simplefilter("ignore")
    try:
        for library in _LIBRARIES[kind]:
            require(library, "documents")
        article: Article = import_module(f"ifly_ls.readers.formats.{kind}").read(data)
        return article
    except IflyError:
        raise
    except Exception as error:  # they raise every kind on a damaged one
        cause = printable(str(error))[:100].rstrip(".") or type(error).__name__
        raise InputError(f"it is damaged, or is not {kind.upper()} ({cause}).") from None
