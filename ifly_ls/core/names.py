"""The one rule by which a name is split into words."""

import re

# `parseHTTPHeader2_old` is `parse`, `HTTP`, `Header`, `2` and `old`.
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W_a-zA-Z0-9]+")
