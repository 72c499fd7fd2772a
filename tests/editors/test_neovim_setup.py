"""The lines that `editor-config` prints or writes for Neovim."""

import shutil
import sys

import pytest

from ifly_ls.cli.subcommands import editor_config
from tests.editors.conftest import ROOT
from tests.editors.neovim import Neovim, config_file, started

# What lazy.nvim's set-up does to the lines above it, and blink.cmp's after that.
AS_LAZY_DOES = """
vim.opt.runtimepath = { vim.fn.stdpath('config'), vim.env.VIMRUNTIME }
vim.go.loadplugins = false
vim.cmd.source(vim.env.VIMRUNTIME .. '/filetype.lua')
vim.lsp.config('*', { capabilities = {} })
"""
EARLIER_LINES = f"""
vim.opt.runtimepath:append("{(ROOT / "editors/neovim").as_posix()}")
vim.cmd.runtime('plugin/ifly.lua')
vim.lsp.config('ifly', {{ cmd = {{ "{shutil.which("ifly-ls")}", "--stdio" }} }})
vim.lsp.enable('ifly')
"""


def works(editor):
    editor.type("\\/")
    editor.write("backoff\r")
    editor.sees("shop/network.py|")


@pytest.mark.parametrize("is_earlier", [False, True])
def test_the_lines_may_stand_above_a_plugin_manager(desk, is_earlier):
    lines = EARLIER_LINES if is_earlier else desk.ifly("editor-config", "neovim")
    config_file(desk).write_text(lines + AS_LAZY_DOES)
    with started(desk, "shop/refund.py") as editor:
        editor.wait_for_index()
        works(editor)


def test_the_written_file_works_beside_an_init_vim(desk):
    config_file(desk, "init.vim").write_text("set number\n")
    for _ in range(2):
        assert "ifly-ls.lua" in desk.ifly("editor-config", "neovim", "--write")
    with started(desk, "shop/refund.py") as editor:
        assert editor.evaluate("&number")


def test_the_lines_outlive_an_upgrade_of_python(desk, monkeypatch):
    program = desk.home / "José" / "ifly-ls"
    program.parent.mkdir()

    def install(version):
        shutil.rmtree(desk.home / "lib", ignore_errors=True)
        plugin = shutil.copytree(ROOT / "editors/neovim", desk.home / "lib" / version / "neovim")
        program.write_text(f'#!/bin/sh\necho "{plugin}"\n')
        program.chmod(0o755)

    monkeypatch.setattr(editor_config, "_command", lambda: [str(program)])
    lines = editor_config._lua(editor_config._NEOVIM, "")
    assert lines.isascii()
    config_file(desk).write_text(lines)
    for version in ("python3.11", "python3.14"):
        install(version)
        with started(desk) as editor:
            assert version in editor.evaluate("&runtimepath")

    program.write_text("#!/gone/python3.11\n")
    shutil.rmtree(desk.home / "lib")
    with Neovim(desk) as editor:
        editor.sees("ifly-ls does not run: install it again")


def test_a_neovim_that_is_too_old_is_told_so(desk):
    as_if_old = """
        local has = vim.fn.has
        vim.fn.has = function(feature) return feature == 'nvim-0.12' and 0 or has(feature) end
        vim.lsp.config, vim.lsp.enable = nil, nil"""
    config_file(desk).write_text(as_if_old + desk.ifly("editor-config", "neovim"))
    with Neovim(desk, "shop/refund.py") as editor:
        editor.sees("ifly-ls needs Neovim 0.12 or later")
        assert editor.evaluate("v:errmsg") == ""


def test_on_windows_it_writes_where_the_editors_read(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "platform", "win32")
    for name in ("XDG_CONFIG_HOME", "NVIM_APPNAME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path / "Local"))
    monkeypatch.setenv("APPDATA", str(tmp_path / "Roaming"))
    assert editor_config._neovim_folder() == tmp_path / "Local" / "nvim"
    assert editor_config._helix_folder() == tmp_path / "Roaming" / "helix"
