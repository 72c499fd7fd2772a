"""A replacement is repeated where a fitted ranker expects the person to repeat it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from ifly_ls.completion.next_edit.candidates import Candidate, Files, learn, propose, refused_rows
from ifly_ls.completion.next_edit.changes import Change, diff, swapped_names, tokenize
from ifly_ls.completion.next_edit.features import Features, Situation, describe, is_habit
from ifly_ls.completion.next_edit.folder import Folder
from ifly_ls.completion.next_edit.offer import IsRefused, Offer
from ifly_ls.completion.next_edit.rules import is_between
from ifly_ls.ranking.network import Network
from ifly_ls.syntax import references
from ifly_ls.syntax.codebase import Codebase
from ifly_ls.syntax.language import Language
from ifly_ls.syntax.scopes import Role

WEIGHTS = Path(__file__).with_name("ranker.npz")
MIN_CHANCE = 0.65  # on the training commits, four in five are then made to the letter
HABIT_BONUS = 0.2  # who repeats a change expects an offer, even a less certain one
_DANGLING = tuple("+-*/%&|^=<.?")  # a line that comes to end so is still being typed


def offers(
    changes: Sequence[Change], folder: Folder, cursor: int, is_refused: IsRefused | None
) -> Iterator[Offer]:
    """The likeliest last."""
    if not (found := described(changes, folder, folder.path, cursor, is_refused)):
        return
    candidates, features = zip(*found, strict=True)
    columns = {name: [each[name] for each in features] for name in features[0]}
    chances = _ranker(tuple(columns)).probabilities(columns)[0]
    chances += [HABIT_BONUS if is_habit(each) else 0 for each in features]
    for number in chances.argsort(kind="stable"):
        if chances[number] >= MIN_CHANCE and not _is_namesake(candidates[number], folder):
            yield candidates[number].offer


def described(
    changes: Sequence[Change],
    files: Files,
    path: str,
    cursor: int,
    is_refused: IsRefused | None = None,
) -> list[tuple[Candidate, Features]]:
    changes = _since_typing(changes)
    examples = [e for e in changes if e.before and e.after and not _is_half_typed(e)]
    patterns = learn(examples, files)
    # A refused line is settled: the series goes on from it, and it does not count as passed over.
    refused = refused_rows(patterns, files.file(path), cursor, is_refused) if is_refused else set()
    proposed = propose(patterns, files, path, cursor, refused)
    candidates = [c for c in proposed if not _undoes(c, examples)]
    cursor = _past(refused, cursor, [c.row for c in candidates if c.file.path == path])
    situation = Situation(files, path, cursor, changes, patterns, candidates)
    return [(candidate, describe(candidate, situation)) for candidate in candidates]


def _past(refused: Iterable[int], cursor: int, rows: Sequence[int]) -> int:
    """The last refused row on the way from the cursor to the nearest of these."""
    goal = min(rows, key=lambda row: abs(row - cursor), default=cursor)
    on_the_way = (row for row in refused if min(cursor, goal) < row < max(cursor, goal))
    return min(on_the_way, key=lambda row: abs(row - goal), default=cursor)


@cache
def _ranker(features: tuple[str, ...]) -> Network:
    return Network(WEIGHTS, features)


def _since_typing(changes: Sequence[Change]) -> list[Change]:
    """Once the person changes a line that they typed, what they typed is code like any other."""
    changed = {(e.path, e.row) for e in changes if e.before and e.after}
    revised = {e.path for e in changes if not e.before and (e.path, e.row) in changed}
    return [change for change in changes if change.before or change.path not in revised]


def _is_half_typed(change: Change) -> bool:
    before, after = change.before.rstrip(), change.after.rstrip()
    return after.endswith(_DANGLING) and after[-1] != before[-1]


def _undoes(candidate: Candidate, examples: Iterable[Change]) -> bool:
    """Whether it takes an edited line back towards what it was."""
    offer = candidate.offer
    earlier = (e.before for e in examples if (e.path, e.row) == (offer.path, offer.row))
    return any(is_between(offer.line, offer.text, before) for before in earlier)


def _is_namesake(candidate: Candidate, folder: Folder) -> bool:
    """Whether its change is about a name that means one other thing in all of its examples."""
    offer, table = candidate.offer, candidate.file.table
    support = {example for match in candidate.matches for example in match.pattern.support}
    examples = sorted(support, key=lambda example: example.age)
    for subject, column in (
        _subjects(offer.line, offer.text, table).items() if table.grammar else ()
    ):
        places = [
            (example.path, example.row, subjects[subject])
            for example in examples
            if subject in (subjects := _subjects(example.before, example.after, table))
        ]
        if places:
            codebase = folder.codebase(examples)
            role, meant = _meaning(codebase, offer.path, offer.row, column)
            roles, theirs = zip(*(_meaning(codebase, *place) for place in places), strict=True)
            if role in ("key", "shorthand") and role not in roles:
                return True
            if meant and theirs[0] and len(set(theirs)) == 1 and meant != theirs[0]:
                return True
    return False


def _subjects(before: str, after: str, table: Language) -> dict[tuple[str, str], int]:
    """The names that a change swaps, or else the function whose arguments change, with columns."""
    subjects = {(old, new): at for old, new, at in swapped_names(before, after, table)}
    tokens = tokenize(before, table)
    for hunk in diff(before, after, table)[:1] if not subjects else ():
        for opener, closer in sorted(tokens.partners.items(), reverse=True):
            if opener < hunk.start <= closer and tokens.is_word(opener - 1):
                return {(tokens.texts[opener - 1], ""): len(tokens.text(0, opener - 1))}
    return subjects


def _meaning(codebase: Codebase, path: str, row: int, column: int) -> tuple[Role, object]:
    """A name's role, and what it stands for if that is known."""
    code = codebase.code(path)
    offset = code.offset(row, column)
    if not (target := references.target_at(codebase, path, offset)) or not target.definitions:
        return code.role(offset), target and target.local
    return code.role(offset), frozenset(references.with_relatives(codebase, target).definitions)
