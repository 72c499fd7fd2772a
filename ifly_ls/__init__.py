"""A language server that knows the whole repository. Its Python modules are private."""

__version__ = "0.3.0"
