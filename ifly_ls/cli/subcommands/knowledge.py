"""Build a prompt that carries the facts to answer a question."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ifly_ls.cli.shell import Shell, add_common, root_of
from ifly_ls.core import layers
from ifly_ls.core.errors import InputError
from ifly_ls.knowledge.source_spec import LIMITS, OF_THE_PROJECT, WRITTEN, SourceSpec


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("question", nargs="+", metavar="QUESTION")
    parser.add_argument(
        "--assistant",
        choices=list(LIMITS),
        default="iFlyDev",
        help="iFlyDev (the default) adds this workspace, iFlyOps web search, iFlyDBA nothing",
    )
    parser.add_argument(
        "--source", action="append", default=[], metavar="S", help=f"any of {WRITTEN}; repeatable"
    )
    add_common(parser)


def run(options: Namespace) -> None:
    with inquiring(options) as (shell, argument):
        result = shell.execute("ifly.knowledge", argument)
        shell.show(result, lambda knowledge: print(knowledge["prompt"]))


def spelled_out(shell: Shell, path: str) -> str:
    """A path that names nothing stays as it is: the command reports it, and goes on."""
    try:
        return str(shell.file(path)) if path else path
    except InputError:
        return path


@contextmanager
def inquiring(options: Namespace) -> Iterator[tuple[Shell, dict[str, Any]]]:
    """A shell and the command's argument. The root is indexed only if a source needs it."""
    question, wanted = " ".join(options.question), [SourceSpec.parse(s) for s in options.source]
    if not question.strip():
        raise InputError("question: it is empty.")
    of_root = ("localRepo", "file", *OF_THE_PROJECT)
    index = options.assistant == "iFlyDev" or any(one.kind in of_root for one in wanted)
    template = layers.load(root_of(options.root))[0].context.template
    with Shell(options, index, {"context": {"template": template}}) as shell:
        shell.session.workspace.refresh(shell.root, ())  # beside the loading of the models
        shell.session.embedder.wait()
        if index and shell.session.embedder.model:
            shell.session.reranker.done.wait()  # a download would end with this process
        sources = [
            f"{one.kind}:{spelled_out(shell, one.path)}" if one.path else text
            for one, text in zip(wanted, options.source, strict=True)
        ]
        yield shell, {"question": question, "assistant": options.assistant, "sources": sources}
