"""One module per protocol feature, each with `register(server)`."""
