"""One module for each way in which languages turn an import into files.

Each has `locate(path, module, project)`, the module's files with the best first, and
`implicit(path, outline, project)`, the named groups of files that are visible without an import.
"""
