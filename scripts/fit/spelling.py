"""Count how programmers spell, for `ifly_ls/privacy/values.py`.

Writes the words that several training repositories share, and the cost in bits of each character
after each other one.
"""

import math
import re
from collections import Counter

from ifly_ls.privacy import spelling
from scripts.fit import training

LEAST_REPOSITORIES = 2
RUN = re.compile(r"[!#-&(-~]{3,30}")  # between spaces and quotes
HASH = re.compile(r"[0-9a-fA-F]{8}|(\d[A-Za-z]+){3}")


def main() -> None:
    repositories_with: Counter[str] = Counter()
    runs: set[str] = set()
    for repository in training.repositories():
        words: set[str] = set()
        for text in training.texts(repository):
            found = {run for run in RUN.findall(text) if not HASH.search(run)}
            words.update(word for run in found for word in spelling.words(run) if word.isalpha())
            words.update(re.findall(r"\b[a-z]+\d+\b", " ".join(found).lower()))  # as `sha256`
            runs |= found
        repositories_with.update(words)
    common = sorted(word for word, n in repositories_with.items() if n >= LEAST_REPOSITORIES)
    spelling.WORDS_FILE.write_text("\n".join(common) + "\n", "ascii")

    pairs = Counter(pair for run in runs for pair in zip(f" {run}", run, strict=False))
    costs = bytearray()
    for first in spelling.CHARACTERS:
        counts = [pairs[first, second] + 0.5 for second in spelling.CHARACTERS]
        costs += bytes(round(-math.log2(n / sum(counts)) * spelling.STEPS_PER_BIT) for n in counts)
    spelling.COSTS_FILE.write_bytes(costs)
    print(f"{len(common)} words, {pairs.total()} pairs of characters")


if __name__ == "__main__":
    main()
