"""How good a model for the cursor's line each row of a corpus is, whatever is typed on it."""

import numpy as np

from ifly_ls.completion.context.line import indent_of
from ifly_ls.completion.local.corpus import Corpus, Origin
from ifly_ls.completion.local.step import Line, per_line
from ifly_ls.completion.local.tokens import COMMENT_STARTS, bare, tokenize, tokens_of
from ifly_ls.index.arrays import Array

ROW_FEATURES = {
    "above": "The row stands above the cursor.",
    "below": "The row stands below the cursor.",
    "written": "A recent edit has written the row elsewhere.",
    "removed": "A recent edit has removed the row.",
    "similar": "The row was retrieved for its neighbours.",
    "related": "The row is in an open, imported or similar file.",
    "usage": "The row was retrieved for a name of the cursor's line.",
    "nearness": "How near the row is, or how well it was retrieved.",
    "next_door": "The same, but only the nearest few rows count.",
    "recency": "How lately the row was edited.",
    "same_block": "The row is in the cursor's block.",
    "in_scope": "The row stands above, in a block that is still open.",
    "like_above": "How like the line above the cursor the row before it is.",
    "like_second_above": "The same for the second line above.",
    "like_below": "How like the line below the cursor the row after it is.",
    "like_opener": "How alike the first lines of the row's block and the cursor's are.",
    "like_sibling": "How alike the statements before the row and before the cursor begin.",
    "is_like_above": "How like the line above the cursor the row itself is.",
    "same_head_above": "The row before it begins as the line above the cursor does.",
    "same_end_above": "The row before it ends as the line above the cursor does.",
    "same_head_of_opener": "The row's block begins with the same token as the cursor's.",
    "same_head_of_sibling": "The statement before it begins as that before the cursor does.",
    "same_indent": "The row is indented as the cursor's line is.",
    "same_indent_step": "Both are deeper than the line above, or level, or shallower.",
    "same_step_below": "The same for the line below.",
    "same_blank": "Both follow a blank line, or neither does.",
    "copies": "How many rows have this very text.",
    "is_comment": "The row is a comment.",
}
COLUMN = {name: column for column, name in enumerate(ROW_FEATURES)}


@per_line
def row_features(line: Line, corpus: Corpus) -> Array:
    """A row of `ROW_FEATURES` for each of the corpus."""

    def like(texts: list[str]) -> Array:
        return corpus.likeness(map(bare, tokenize(texts)))

    def number(texts: list[str], at: int) -> int:
        return corpus.number.get(bare(tokens_of(texts[0])[at]), -1) if texts else -1

    indents, indent = corpus.indents, len(line.indent)
    rows = np.arange(len(indents))
    before, after = rows - 1, np.minimum(rows + 1, len(rows) - 1)
    openers, siblings = corpus.outline
    like_above = like(line.above[:1])
    steps = [np.sign(indent - indent_of("".join(side[:1]))) for side in (line.above, line.below)]
    columns = [
        *(corpus.origin == origin for origin in range(Origin.NONE)),
        corpus.nearness,
        corpus.nearness**4,
        corpus.recency,
        *_scopes(corpus, indent),
        like_above.take(before),
        like(line.above[1:2]).take(before - 1),
        like(line.below[:1]).take(after),
        like(line.openers[:1]).take(openers),
        like(line.siblings_above[:1]).take(siblings),
        like_above,
        corpus.heads.take(before) == number(line.above, 0),
        corpus.row_ends.take(before) == number(line.above, -2),
        corpus.heads.take(openers) == number(line.openers, 0),
        corpus.heads.take(siblings) == number(line.siblings_above, 0),
        indents == indent,
        np.sign(indents - indents.take(before)) == steps[0],
        np.sign(indents - indents.take(after)) == steps[1],
        corpus.is_after_blank == line.is_after_blank,
        np.log(corpus.row_copies) / 2,
        corpus.among([*COMMENT_STARTS, "*"]).take(corpus.heads),
    ]
    return np.ascontiguousarray(np.array(columns, np.float32).T)


def _scopes(corpus: Corpus, own_indent: int) -> Array:
    """Per row, by indents: `same_block` and `in_scope`."""
    scopes = np.zeros((2, len(corpus.rows)), bool)
    above, below = (
        np.flatnonzero(corpus.origin == int(side)) for side in (Origin.ABOVE, Origin.BELOW)
    )
    for rows in (below, above[::-1]):
        lowest = np.minimum.accumulate(corpus.indents[rows])
        scopes[0, rows] = lowest >= own_indent
    scopes[1, rows] = corpus.indents[rows] <= np.minimum(lowest, own_indent)
    return scopes
