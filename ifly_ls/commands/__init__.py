"""The typed commands that the CLI, the language server and MCP share."""
