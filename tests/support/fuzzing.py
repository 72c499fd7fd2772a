"""How long the property tests search. `FUZZ_ROUNDS=2000` is at length."""

import os

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "10"))
