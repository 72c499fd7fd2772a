"""With little text at hand, as in a new project, counts say little and the ranker doubts even
the plainest idiom. There an idiom decides. With more text the ranker knows better."""

from collections.abc import Iterator

from ifly_ls.completion.local.corpus import Corpus
from ifly_ls.completion.local.sources import rules
from ifly_ls.completion.local.step import Step
from ifly_ls.completion.local.tokens import BREAK, bare, is_name, tokens_of

CHANCE = 0.99  # of an idiom's token, so that a whole line of them stays likely enough
_FEW_ROWS = 400
_FEWEST_LETTERS = 3  # that must be typed of a name or a line


def plainly_meant(step: Step) -> str:
    """The next token, or nothing."""
    line = step.line
    if len(line.nearby.rows) + len(line.related.rows) > _FEW_ROWS:
        return _fresh_name(step)  # right 97 times in 100, which is more than the ranker grants it
    tokens = [_from_same_line(step), *rules.meant_by(step), _fresh_name(step)]
    return next((token for token in tokens if token and BREAK not in token), "")


def _from_same_line(step: Step) -> str:
    """Only one line begins so, of those just typed, repeated, or below the same two lines."""
    done, line = step.done, step.line
    if len("".join(done) + step.typed) < _FEWEST_LETTERS:
        return ""
    models = (tokens_of(row) for c in (line.nearby, line.related) for row in _models(step, c))
    following = {model[len(done)] for model in models if model[:-1][: len(done)] == done}
    fitting = [token for token in following if token.startswith(step.typed)]
    return fitting[0] if len(fitting) == 1 else ""


def _models(step: Step, corpus: Corpus) -> Iterator[str]:
    above = [text.strip() for text in step.line.above[1::-1]]
    for number, row in enumerate(corpus.rows):
        before = [text.strip() for text in corpus.rows[number - 2 : number]]
        # Lines that the person has just typed one below the other begin alike, and then differ.
        is_fresh = corpus.recency[number] and row not in step.line.above[:1]
        if is_fresh or corpus.copies[row.strip()] > 1 or (len(above) == 2 and before == above):
            yield row


def _fresh_name(step: Step) -> str:
    """Only one name at hand begins so, and the person has just written it."""
    corpus, typed = step.line.nearby, bare(step.typed)
    if len(typed) < _FEWEST_LETTERS or not is_name(typed):
        return ""
    names = {
        n for c in (corpus, step.line.related) for n in c.vocabulary[slice(*c.starting(typed))]
    }
    if len(names) != 1:
        return ""
    recency = corpus.recency.take(corpus.row_of)[corpus.among(names).take(corpus.ids)]
    return step.fitting(list(names))[0] if recency.any() else ""
