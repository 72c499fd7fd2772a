"""One module per subcommand, named after it, with `configure(parser)` and `run(options)`."""
