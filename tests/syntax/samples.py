"""One or two source files for each language."""

from pathlib import Path

from ifly_ls.syntax.catalogue import language_of
from ifly_ls.syntax.parser import parse

FOLDER = Path(__file__).with_name("outlines")
SAMPLES = {
    path.name.removesuffix(".txt"): path.read_text("utf-8") for path in sorted(FOLDER.glob("*.txt"))
}


def outline_of(name, text=None):
    language = language_of(name, SAMPLES.get(name, ""))
    return parse(SAMPLES[name] if text is None else text, language, f"src/library/{name}")
