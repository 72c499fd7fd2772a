"""Check settings, model, index and endpoints, and say how to fix each fault."""

import shutil
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from ifly_ls.cli.shell import Shell, add_common, print_json, warn
from ifly_ls.completion.builtin.service import BUILTIN, REPOSITORY, notice
from ifly_ls.completion.model import health as completion_health
from ifly_ls.core import folders, layers
from ifly_ls.core.errors import IflyError
from ifly_ls.core.records import Record, plain
from ifly_ls.core.settings import Settings
from ifly_ls.index.reader import IndexedProject
from ifly_ls.knowledge import health as knowledge_health
from ifly_ls.libraries.ecosystems import ADVICE
from ifly_ls.syntax import catalogue
from ifly_ls.transformer import store


class Check(Record, frozen=True):
    name: str
    finding: str
    faults: list[str]


configure = add_common


def run(options: Namespace) -> int:
    checks = []
    with Shell(options, quiet=True) as shell:
        for check in _checks(shell):
            checks.append(check)
            if not options.json:
                for line in check.faults or [check.finding]:
                    print(f"{'FAULT' if check.faults else 'ok':6}{check.name:12}{line}", flush=True)
    failed = [check.name for check in checks if check.faults]
    if options.json:
        print_json(plain({"ok": not failed, "checks": checks}))
    if failed:
        warn(f"there are faults in: {', '.join(failed)}.")
    return 1 if failed else 0


def _checks(shell: Shell) -> Iterator[Check]:
    settings, faults = layers.load(shell.root)
    config = folders.config_file()
    yield Check("settings", str(config) if config.is_file() else "the defaults", faults)
    git = shutil.which("git")
    advice = "git is not on PATH; install it for force-added files, remotes and `repo add`."
    yield Check("git", git or "", [] if git else [advice])
    yield _model(shell)
    yield _folder("cache", folders.cache_folder(), "IFLY_LS_CACHE")
    yield _folder("data", folders.data_folder(), "IFLY_LS_DATA")
    yield _index(shell)
    yield from _libraries(shell) if settings.context.libraries else ()
    yield _completion(shell, settings)
    urls = [url for url in (settings.chat.url, settings.web.search_url, settings.team.url) if url]
    yield Check(
        "endpoints", f"{len(urls)} for chat, web and team", knowledge_health.check(settings)
    )


def _model(shell: Shell) -> Check:
    model = shell.session.embedder.wait()
    if fault := shell.session.embedder.fault:
        advice = "Reach huggingface.co once, or set embedding.model to a model2vec folder or none."
        return Check("model", "", [f"{fault}. {advice}"])
    finding = f"{model.name} in {model.path}" if model else "none, as set"
    if model and model.stands_in_for:
        finding += (
            f", a stand-in for {model.stands_in_for}, which the hub refused; "
            "`ifly-ls index --force` asks again"
        )
    return Check("model", finding, [])


def _libraries(shell: Shell) -> Iterator[Check]:
    """For each ecosystem in the project, as its uppermost file sees it. Having none is no fault."""
    workspace = shell.session.workspace
    for folder in workspace.snapshot().folders:
        files = sorted((f for _, f in folder.index.files()), key=lambda f: -f.path.count("/"))
        uppermost = {catalogue.table(file.language).ecosystem: file for file in files}
        for ecosystem in filter(None, sorted(uppermost)):
            own, file = IndexedProject(folder.index), uppermost[ecosystem]
            project = workspace.libraries.project(own, folder.root, file.path, file.language, True)
            known = project.libraries(file.path)
            found = [each.folder for each in known if Path(each.folder).exists()]
            more = f" and {len(found) - 2} more" * (len(found) > 2)
            finding = ", ".join(found[:2]) + more or f"none; {ADVICE[ecosystem]}"
            yield Check("libraries", f"{ecosystem}: {finding}", [])


def _completion(shell: Shell, settings: Settings) -> Check:
    """It downloads nothing: that waits for the first suggestion."""
    if settings.completion.provider != BUILTIN:
        return Check("completion", settings.completion.provider, completion_health.check(settings))
    name = settings.completion.model or store.DEFAULT
    try:
        if store.seems_stored(name) and not store.without_download(name, shell.bar.report):
            raise IflyError("its stored copy is damaged, and the next suggestion replaces it")
    except IflyError as error:
        advice = f"completion.model chooses another; completion.provider = {REPOSITORY} needs none."
        return Check("completion", "", [f"{notice(name, str(error))} {advice}"])
    return Check("completion", shell.session.builtin.at_work(settings.completion).text, [])


def _folder(name: str, folder: Path, variable: str) -> Check:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(bytes(4096))
    except OSError as error:
        fault = f"{folder} cannot be written ({error.strerror}); mend it or set {variable}."
        return Check(name, "", [fault])
    return Check(name, str(folder), [])


def _index(shell: Shell) -> Check:
    try:
        status = shell.execute("ifly.status")
    except IflyError as error:
        return Check("index", "", [f"{error} Try `ifly-ls index --force`."])
    finding = f"{status['files']:,} files, {len(status['skipped']):,} skipped, in {shell.root}"
    empty = f"Nothing in {shell.root} is indexed; check --root and `ifly-ls status`."
    return Check("index", finding, [] if status["files"] else [empty])
