"""The team server: one catalog offered over HTTP."""
