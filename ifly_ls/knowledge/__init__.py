"""From a question to a prompt that carries the facts to answer it, and on to the answer."""
