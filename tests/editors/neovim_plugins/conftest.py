"""These tests need other people's plugins, so they run only where IFLY_LS_NVIM_PLUGINS is set."""

import os

collect_ignore_glob = [] if os.environ.get("IFLY_LS_NVIM_PLUGINS") else ["test_*.py"]
