"""Print or write a ready configuration for Neovim or Helix."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import textwrap
import tomllib
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Collection
from pathlib import Path
from string import Template

import ifly_ls
from ifly_ls.core.errors import InputError

# Sets `command`, and `plugin` unless the program fails. Any Neovim must be able to run this.
_FIND_PLUGIN = Template("""\
local fn, command = vim.fn, { $command }
command = fn.executable(command[1]) == 1 and command or { 'ifly-ls' }
-- The plugin's folder moves with Python's version, so ask for it once after each installation.
local note, program = fn.stdpath('data') .. '/ifly-ls-plugin', fn.exepath(command[1])
local stamp = program .. fn.getftime(program)
local known = fn.filereadable(note) == 1 and fn.readfile(note) or {}
local plugin = known[1] == stamp and fn.isdirectory(known[2]) == 1 and known[2]
if not plugin then
  local question = fn.extend(fn.copy(command), { 'editor-config', 'neovim', '--folder' })
  local has_run, lines = pcall(fn.systemlist, question)
  plugin = has_run and vim.v.shell_error == 0 and vim.trim(lines[#lines])
  if plugin then
    pcall(fn.mkdir, fn.stdpath('data'), 'p')
    pcall(fn.writefile, { stamp, plugin }, note)
  else
    vim.schedule_wrap(vim.notify)('ifly-ls does not run: install it again', vim.log.levels.WARN)
  end
end""")

_ENABLE = """\
vim.lsp.config('ifly', { cmd = command })
vim.lsp.enable('ifly')"""

# It begins with a line end, since the file that it is appended to may lack its last one.
_NEOVIM = Template("""
do -- ifly-ls, for Neovim 0.12 or later
$find_plugin
  if plugin then
    dofile(plugin .. '/plugin/ifly.lua')
  end
  if plugin and vim.lsp.config then
$enable
  end
end""")

_LAZY = Template("""\
-- ifly-ls, for lazy.nvim and Neovim 0.12 or later
$find_plugin

local config = vim.lsp.config and function()
$enable
end

return plugin and { name = 'ifly', dir = plugin, lazy = false, config = config } or {}""")

# Helix 25.07's own servers, for when there is no Helix here to ask.
_HELIX_SERVERS = {
    "c": ["clangd"],
    "c-sharp": ["omnisharp"],
    "cpp": ["clangd"],
    "go": ["gopls", "golangci-lint-lsp"],
    "java": ["jdtls"],
    "javascript": ["typescript-language-server"],
    "jsx": ["typescript-language-server"],
    "kotlin": ["kotlin-language-server"],
    "lua": ["lua-language-server"],
    "markdown": ["marksman", "markdown-oxide"],
    "php": ["intelephense"],
    "python": ["ty", "ruff", "jedi", "pylsp"],
    "ruby": ["ruby-lsp", "solargraph"],
    "rust": ["rust-analyzer"],
    "tsx": ["typescript-language-server"],
    "typescript": ["typescript-language-server"],
    "vue": ["vuels"],
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("editor", choices=["neovim", "lazy.nvim", "helix"])
    parser.add_argument("--write", action="store_true", help="put it where the editor reads it")
    parser.add_argument("--folder", action="store_true", help=SUPPRESS)  # for the printed lines


def run(options: Namespace) -> None:
    if options.folder:
        print(_plugin_folder().as_posix())
    elif options.editor == "helix":
        print(_add_to_helix() if options.write else _helix())
    else:
        text = _lua(_NEOVIM, "  ") if options.editor == "neovim" else _lua(_LAZY, "")
        place = "plugin" if options.editor == "neovim" else "lua/plugins"
        print(_write(_neovim_folder() / place / "ifly-ls.lua", text) if options.write else text)


def _plugin_folder() -> Path:
    package = Path(ifly_ls.__file__).parent
    shipped, in_checkout = package / "neovim", package.parent / "editors" / "neovim"
    return shipped if shipped.is_dir() else in_checkout


def _neovim_folder() -> Path:
    on_windows = os.environ.get("LOCALAPPDATA") if sys.platform == "win32" else None
    base = os.environ.get("XDG_CONFIG_HOME") or on_windows or Path.home() / ".config"
    return Path(base, os.environ.get("NVIM_APPNAME") or "nvim")


def _helix_folder() -> Path:
    base = os.environ.get("APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME")
    return Path(base or Path.home() / ".config", "helix")


def _write(path: Path, text: str) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text.lstrip("\n") + "\n", "utf-8")
    return f"Wrote {path}"


def _lua(template: Template, margin: str) -> str:
    find_plugin = _FIND_PLUGIN.substitute(command=", ".join(map(_lua_string, _command())))
    return template.substitute(
        find_plugin=textwrap.indent(find_plugin, margin),
        enable=textwrap.indent(_ENABLE, margin + "  "),
    )


def _add_to_helix() -> str:
    """The file is the user's, so it is only added to."""
    path = _helix_folder() / "languages.toml"
    try:
        present = path.read_text("utf-8") if path.exists() else ""
        settings = tomllib.loads(present)
        if "ifly-ls" in settings.get("language-server", {}):
            return f"{path} has ifly-ls already."
        own = {entry.get("name") for entry in settings.get("language", [])} & set(_HELIX_SERVERS)
        text = present + _helix(without=own)
        tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"{path} cannot be added to: {error}") from error
    left = f'\nAdd "ifly-ls" to the language-servers of {", ".join(sorted(own))} there.'
    return _write(path, text) + (left if own else "")


def _helix(without: Collection[str] = ()) -> str:
    program, *arguments = _command()
    parts = [
        "\n# ifly-ls, for languages.toml. A list replaces Helix's own, so each repeats that.\n"
        f"[language-server.ifly-ls]\ncommand = {_literal(program)}\n"
        f"args = {_literal([*arguments, '--stdio'])}\ntimeout = 120"
    ]
    for language, usual in _HELIX_SERVERS.items():
        if language not in without:
            own = [name for name in _servers_in_helix(language) or usual if name != "ifly-ls"]
            servers = _literal([*own, "ifly-ls"])
            parts.append(f'[[language]]\nname = "{language}"\nlanguage-servers = {servers}')
    return "\n\n".join(parts)


def _servers_in_helix(language: str) -> list[str]:
    """What this user's Helix runs now, which holds their own choices too."""
    helix = shutil.which("hx") or shutil.which("helix")
    if not helix:
        return []
    try:
        # Not from the current folder, whose project may configure Helix too.
        health = subprocess.run(
            [helix, "--health", language], capture_output=True, timeout=10, cwd=Path.home().anchor
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    report = re.sub(r"\x1b\[[\d;]*m", "", health.stdout.decode("utf-8", "replace"))
    return re.findall(r"^ +[✓✘] ([\w.-]+): ", report.partition("debug adapter")[0], re.MULTILINE)


def _command() -> list[str]:
    """This very installation: an editor's PATH often lacks it."""
    program = shutil.which("ifly-ls", path=sysconfig.get_path("scripts"))
    return [program] if program else [sys.executable, "-P", "-m", "ifly_ls"]


def _literal(value: str | list[str]) -> str:
    """JSON's strings are TOML's too."""
    return json.dumps(value, ensure_ascii=False)


def _lua_string(text: str) -> str:
    """In ASCII, which comes through any Windows console's code page."""
    quoted = os.fsencode(json.dumps(text, ensure_ascii=False))
    return "".join(chr(byte) if byte < 128 else f"\\{byte}" for byte in quoted)
