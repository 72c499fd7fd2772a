"""One prompt, written as each kind of model reads it."""

from ifly_ls.completion.prompt.control_tokens import broken_up
from ifly_ls.completion.prompt.families import FAMILIES
from ifly_ls.completion.prompt.prompt import GAP, Prompt
from ifly_ls.syntax.catalogue import line_comment, table

CHAT, PREFIX = "complete_code", "prefix"
INSTRUCTION = (
    "You complete code. The message shows outlines, similar code, the code below the cursor, and "
    "last the code above the cursor. Reply with only the code that is missing at the cursor: "
    "no explanation, no Markdown, and nothing that is already there."
)
_ENDS_OF_FILE = ("<|endoftext|>", "<file_sep>", "<|file_sep|>", "<filename>")


def render(prompt: Prompt, format: str) -> str:
    """Exactly what is sent; with `complete_code`, after INSTRUCTION as the system message."""
    if format == CHAT:
        return broken_up(prompt.text)
    if format == PREFIX:
        text = halves(prompt)[0]
        # A token holds the space before a word, so a prompt that ends in one derails the model.
        return text.removesuffix(" ")
    family = FAMILIES[format]
    others = _under_comments(prompt)
    if family.other_file:
        files = _other_files(prompt).items()
        others = "".join(family.other_file.format(path=path, code=code) for path, code in files)
    return family.layout.format(
        repository="workspace",
        language=table(prompt.language).title,
        others=others,
        path=broken_up(prompt.path),
        prefix=broken_up(prompt.prefix),
        suffix=broken_up(prompt.suffix),
    )


def halves(prompt: Prompt) -> tuple[str, str]:
    """The text before and after the cursor, with the other files under comments."""
    return _under_comments(prompt) + broken_up(prompt.prefix), broken_up(prompt.suffix)


def stops(format: str) -> list[str]:
    return list(FAMILIES[format].stops if format in FAMILIES else _ENDS_OF_FILE)


def has_suffix_first(format: str) -> bool:
    family = FAMILIES.get(format)
    return "{prefix}" in family.layout.partition("{suffix}")[2] if family else format == CHAT


def heading_size(format: str, own: str, path: str) -> int:
    """The most that naming a file takes, in a prompt for the file `own`."""
    if format == CHAT:
        return len(f"\n\n{path}")
    if format in FAMILIES and FAMILIES[format].other_file:
        return len(FAMILIES[format].other_file.format(path=path, code=""))
    return len(f"{GAP}\n\n" if path == own else f"// Path: {_short(path)}\n\n")


def _short(path: str) -> str:
    """A file and its folder. A whole path can take as much room as the excerpt under it."""
    return "/".join(path.split("/")[-2:])


def _other_files(prompt: Prompt) -> dict[str, str]:
    """By path, each file's outline and excerpts. The most wanted come last, and then its own."""
    parts = [*reversed(prompt.outlines), *prompt.excerpts]
    order = {part.path: place for place, part in enumerate(parts)} | {prompt.path: len(parts)}
    files: dict[str, list[str]] = {}
    for part in sorted(parts, key=lambda part: order[part.path]):
        lines = files.setdefault(broken_up(part.path), [])
        lines += [GAP] * (bool(lines) and lines[-1].strip() != GAP) + part.lines
    return {path: broken_up("\n".join(lines)) for path, lines in files.items()}


def _under_comments(prompt: Prompt) -> str:
    """The code is not commented out: a model copies more readily from plain code."""
    mark, files = line_comment(prompt.language), _other_files(prompt)
    own = files.pop(path := broken_up(prompt.path), "")
    others = "".join(f"{mark} Path: {_short(p)}\n{code}\n\n" for p, code in files.items())
    return f"{others}{mark} Path: {path}\n" + (own and f"{own}\n{GAP}\n\n")
