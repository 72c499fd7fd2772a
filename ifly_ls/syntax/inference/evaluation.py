"""From an expression to its type, one step of its chain at a time."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from ifly_ls.syntax import typenames
from ifly_ls.syntax.inference import calls, expressions, guesses
from ifly_ls.syntax.inference.expressions import Step
from ifly_ls.syntax.inference.names import TYPES, Meaning, Names
from ifly_ls.syntax.inference.sites import Site, excerpt
from ifly_ls.syntax.inference.values import FOREIGN, SELF, UNKNOWN, Value, Values
from ifly_ls.syntax.outline import Kind
from ifly_ls.syntax.project import Definition, is_library
from ifly_ls.syntax.scopes import FILE, Local, Range

_MAX_DEPTH = 24  # expressions that depend on each other
_MAX_STEPS = 40  # of one chain
_MAX_ASSIGNMENTS = 6  # to one variable, the nearest first
_MAX_RETURNS = 4
_MAX_OVERLOADS = 16  # that are compared; some libraries have hundreds
_ENTERING = ("__aenter__", "__enter__")
_ALTERNATIVE = re.compile(r"\s*(?:\|\||\?\?|or\b|if\b.*?\belse\b)", re.DOTALL)
_CONSEQUENCE = re.compile(r"[(\[{«]|\s\?\s|&&|\band\b")
_OPERATOR = re.compile(r"[ ]*(?:[-+*/%<>^]|[=!]=|[&|] )")
_INITIALISER = re.compile(r"(?<![=!<>])=(?![=>])|^\s*:")
_RETURN = re.compile(r"\breturn\b(?= *[^\s;])")
_ARROW = re.compile(r"=>\s*(.)")
_LITERALS = {"text": "String", "number": "int", "[": "list", "{": "dict"}
_NOTHING = ("None", "null", "nil", "undefined")


# The type of a callback's parameter, from the callback's site and the parameter's position.
ParameterType = Callable[["Evaluator", Site, int], Value]


class Evaluator:
    """With `guessing`, what nothing declares takes its type from its name."""

    def __init__(self, names: Names, parameter_type: ParameterType, guessing: bool = False) -> None:
        self.names, self.values, self._table = names, Values(names), names.table
        self._parameter_type, self._guessing = parameter_type, guessing
        self.known: dict[object, Value] = {}
        self._depth = 0

    def evaluate(self, site: Site, end: int) -> Value:
        """Of the expression from the site up to an offset."""
        if self._depth > _MAX_DEPTH:
            return UNKNOWN
        self._depth += 1
        try:
            return self._expression(site, end)
        finally:
            self._depth -= 1

    def before(self, site: Site) -> Value:
        """Of the chain that ends at the site."""
        return self.evaluate(site.at(expressions.chain_start(site.code, site.offset)), site.offset)

    def callee(self, site: Site) -> tuple[Meaning, Value, str]:
        """What the bracket at the site calls, with its receiver and its name."""
        start = expressions.chain_start(site.code, site.offset)
        chain, _ = expressions.steps(site.code, start, site.offset)
        if not chain or chain[-1].what != "name":
            return Meaning(), UNKNOWN, ""
        *before, last = chain
        if not before:
            return self.visible(last.text, site), UNKNOWN, last.text
        receiver = self._chain(before, site)
        return self.names.member(receiver.meaning, last.text), receiver, last.text

    def visible(self, name: str, site: Site) -> Meaning:
        """What a name that stands alone means, if no local has it."""
        names = self.names
        owners = [own.meaning for own in self._selves(site)] if self._table.implicit_self else []
        for owner in owners:
            # A constructor has its type's name, and in C# a property may.
            found = names.member(owner, name).definitions
            own = [e for e in found if name not in (names.symbol(e).owner, names.symbol(e).type)]
            if own:
                return Meaning(tuple(own))
        return names.lookup(name, *site.scope, None)

    def held(self, found: Meaning, call: Site | None = None) -> Value:
        """A type or module gives itself, a variable its type and a function its result."""
        holders, values = list[Definition](), list[Definition]()
        for each in found.definitions:
            symbol = self.names.symbol(each)
            is_holder = symbol.kind in TYPES or (symbol.kind == Kind.VARIABLE and symbol.body)
            (holders if is_holder else values).append(each)
        # In TypeScript a namespace may share its name with a function or a variable.
        is_merged = values and all(self.names.symbol(e).kind == Kind.NAMESPACE for e in holders)
        if found.files or (holders and not is_merged):
            return Value(found._replace(definitions=tuple(holders)))
        fitting = self.by_fit(values, call)[:4]
        value = next(filter(None, map(self.type_of, fitting)), UNKNOWN)
        is_function = any(self.names.symbol(each).kind == Kind.FUNCTION for each in values)
        if call and not is_function:
            value = self._called(value, call)
        if holders and not call:
            own = () if is_function else value.meaning.definitions
            return Value(Meaning((*own, *holders)))
        return value.as_guess() if found.guessed else value

    def by_fit(self, namesakes: list[Definition], call: Site | None) -> list[Definition]:
        """The likeliest first."""
        misfit = partial(calls.misfit, self.values, self.evaluate, call)
        return sorted(namesakes[:_MAX_OVERLOADS], key=misfit) if len(namesakes) > 1 else namesakes

    def fitting(self, overloads: Sequence[Definition], call: Site | None) -> list[Definition]:
        """Those that no other fits better."""
        misfits = {e: calls.misfit(self.values, self.evaluate, call, e)[:-1] for e in overloads}
        return [each for each, misfit in misfits.items() if misfit == min(misfits.values())]

    def member(self, of: Value, name: str, call: Site | None = None) -> Value:
        table, values = self._table, self.values
        if found := self.names.member(of.meaning, name):
            # The types in a library's collections are too intricate, but their members are known.
            is_installed = any(is_library(path) for path, _ in found.definitions)
            if is_installed and name in table.accessors:
                element = values.element(of)
                if element.meaning and element.meaning != of.meaning:
                    return element
            value = values.substituted(self.held(found, call), of)
            if value.meaning or not (is_installed and name in table.views):
                return self._or_guess(value.as_guess() if of.meaning.guessed else value, name, True)
        if written := typenames.field(of.written, name):
            return values.written(written, of.at)
        if name in table.inherited_members and (given := values.base_argument(of, name)):
            return given
        if name in table.accessors and (element := values.element(of)):
            return element
        if (name in table.views and of) or (name in table.accessors and of.meaning):
            return of
        if name == table.instantiates and of.meaning:
            return of
        is_ours = not of.foreign or values.may_hold_ours(of) or self._passes_on(of, name, call)
        return self._or_guess(UNKNOWN if is_ours else Value(written=name, foreign=True), name, True)

    def type_of(self, definition: Definition) -> Value:
        if definition not in self.known:
            self.known[definition] = UNKNOWN  # it may be defined by itself
            self.known[definition] = self._declared(definition)
        return self.known[definition]

    def variable(self, name: str, site: Site) -> Value | None:
        """What a local holds at the site; None if the name is no local's."""
        code = site.code
        if code.text.count(name) < 2 or not (bindings := code.scopes.bindings(name, site.offset)):
            return None
        if bindings[0].kind == "definition" and bindings[0].scope[0] == FILE:
            return None
        start = min(each.at for each in bindings)
        clues = [each for each in code.scopes.locals[name] if each.kind == "narrowed"]
        clues = [each for each in clues if start < each.at < site.offset]
        narrowed = [self.values.written(e.type, site.scope).meaning for e in clues if e.type]
        bindings += [each for each in clues if each.value]
        earlier = [e for e in bindings if (e.value[1] if e.value else e.at) <= site.offset]
        earlier.sort(key=lambda each: (bool(each.type) and not self._table.shadows, each.at))
        if not (self._table.hoists or self._table.shadows):  # its first type is the one
            earlier = earlier[:1]
        values = (
            self._bound(name, each, site) for each in (earlier[::-1] or bindings)[:_MAX_ASSIGNMENTS]
        )
        value = next(filter(None, values), UNKNOWN)
        if more := tuple(each for found in reversed(narrowed) for each in found.definitions):
            return Value(Meaning(more + value.meaning.definitions), value.written, value.at)
        return None if bindings[0].scope[0] == FILE and not value else value

    def _expression(self, site: Site, end: int) -> Value:
        code = site.code
        chain, at = expressions.steps(code, site.offset, end)
        rest = at
        while sign := _CONSEQUENCE.search(code.text, rest, end):
            if sign.start() not in code.brackets.partner:  # all before it was a condition
                return self.evaluate(site.at(sign.end()), end)
            rest = code.brackets.partner[sign.start()] + 1
        value = self._chain(chain[-_MAX_STEPS:], site)
        if other := _ALTERNATIVE.match(code.text, at, end):
            return value if value.meaning else self.evaluate(site.at(other.end()), end)
        return UNKNOWN if _OPERATOR.match(code.text, at, end) and not value.foreign else value

    def _chain(self, steps: list[Step], site: Site) -> Value:
        value = UNKNOWN
        for position, step in enumerate(steps):
            if step.what == "cast":
                value = self.values.written(step.text, site.scope)
            elif step.what == "literal":
                value = Value(written=_LITERALS[step.text], foreign=True)
            elif step.what == "group":
                value = self.evaluate(site.at(step.at + 1), site.code.brackets.partner[step.at])
            elif step.what == "index":
                value = self.values.element(value) or self._subscripted(value, site.at(step.at))
            elif step.what == "name":
                called = next((s for s in steps[position + 1 :][:1] if s.what == "call"), None)
                call = site.at(called.at) if called else None
                if position:
                    value = self.member(value, step.text, call)
                else:
                    value = self._first(step.text, site.at(step.at), call)
                if called and call and (not value.meaning or value.meaning.guessed):
                    value = self._asked_for(value, called, call) or value
            elif steps[position - 1].what != "name":
                value = self._called(value, site.at(step.at))
        return value

    def _first(self, name: str, site: Site, call: Site | None) -> Value:
        names, table = self.names, self._table
        if name in _NOTHING:
            return UNKNOWN
        if name in table.selves and (selves := self._selves(site)):
            return selves[0]
        if name in table.supers and (selves := self._selves(site)):
            own = selves[0].meaning.definitions
            above = names.lineage(own)[len(own) :] if selves[0].written == SELF else own
            return Value(Meaning(tuple(above)), name, foreign=not above)
        if not (call and table.overloads) and (value := self.variable(name, site)) is not None:
            value = self._called_local(name, value, site, call) if call else value
        elif found := self.visible(name, site) or names.field_in_file(name, site.scope.path):
            value = self.held(found, call)
        elif name[0].isupper() or name in table.builtin_types:
            return Value(written=name, at=site.scope, foreign=True)
        elif call and name in table.views:  # `sorted(rows)`
            return self._argument(call, 0)
        elif names.is_foreign(name, site.scope.path) and not self._passes_on(FOREIGN, name, call):
            is_open = self._guessing and not names.is_imported(name, site.scope.path)
            value = UNKNOWN if is_open else FOREIGN
        else:
            value = UNKNOWN
        return self._or_guess(value, name, table.untyped)

    def _passes_on(self, of: Value, name: str, call: Site | None) -> bool:
        """Whether a library's function may give back a value of the project's that it is given."""
        if not call or of.at.path or name[0].isupper() or self._table.structural:
            return False
        given = (
            self.evaluate(call.at(start), end) for start, end in call.code.arguments(call.offset)
        )
        return not all(each.foreign and not self.values.may_hold_ours(each) for each in given)

    def _called_local(self, name: str, value: Value, site: Site, call: Site) -> Value:
        local = site.code.scopes.bindings(name, site.offset)[0]
        if local.kind == "definition" and value:
            return value
        start = local.value[0] if local.value else local.at
        function = site.code.scopes.function_at(start)
        if not value and function and function[0] > local.scope[0]:
            return self._result(site, function)
        return self._called(value, call)

    def _selves(self, site: Site) -> list[Value]:
        """The types around the site, innermost first. One that is local stands for its bases."""
        found = []
        classes = site.code.scopes.classes if site.code.may_have_local_class else ()
        for start, end, written in sorted(classes, reverse=True):
            if start <= site.offset <= end:
                bases = (
                    self.names.type(base, *site.scope)
                    for base in typenames.bases([written], self._table)
                )
                own = tuple(each for base in bases for each in base.definitions)
                found.append(Value(Meaning(own), "local", foreign=not written))
        return found + [Value(owner, SELF) for owner in self.names.owners(*site.scope)]

    def _bound(self, name: str, local: Local, site: Site) -> Value:
        key = site.code, local.at, local.scope
        if key not in self.known:
            self.known[key] = UNKNOWN
            self.known[key] = self._stepped(self._source_of(name, local, site.at(local.at)), local)
        return self.known[key]

    def _source_of(self, name: str, local: Local, site: Site) -> Value:
        """What a binding takes its value from."""
        written = local.type or calls.documented_type(name, local, site)
        is_zero = self._table.structural and local.kind == "local" and not local.value
        if is_zero and "." in written and written[0].isalpha():
            written = f"*{written}"  # `var buffer bytes.Buffer` is no interface, which would be nil
        if typenames.qualified(written, self._table) or typenames.is_anonymous(written):
            return self.values.written(written, site.scope)
        if local.value:
            return self.evaluate(site.at(local.value[0]), local.value[1])
        if local.kind == "parameter":
            return self._parameter_type(self, site.at(local.scope[0]), local.position)
        return UNKNOWN

    def _stepped(self, value: Value, local: Local) -> Value:
        if local.step == "field":
            return self.member(value, local.field)
        if typenames.qualified(local.type, self._table):
            return value
        if local.step == "each":
            return self.values.element(value)
        if local.step == "parts":
            if written := typenames.part(value.written, local.position):
                return self.values.written(written, value.at)
            is_whole = not local.position and not self._table.untyped
            return value if is_whole or (value.foreign and self._table.structural) else UNKNOWN
        if local.step == "entered":
            known = (each for each in _ENTERING if self.names.member(value.meaning, each))
            entered = (self.member(value, each) for each in known)
            yielded = self.values.element(value) if value.foreign else UNKNOWN  # of a generator
            return next((each for each in (*entered, yielded) if each.is_sure), value)
        return value

    def _called(self, value: Value, call: Site) -> Value:
        """The result of calling a value that is no function's name."""
        if operator := calls.callable_part(self.names, value.meaning):
            return self.held(operator, call) or value
        if result := typenames.result(value.written):
            return self.values.written(result, value.at)
        return UNKNOWN if value.foreign else value

    def _subscripted(self, value: Value, at: Site) -> Value:
        if operator := self.names.member(value.meaning, "__getitem__"):
            return self.held(operator, at)
        return value if value.foreign and self._table.structural else UNKNOWN

    def _argument(self, call: Site, position: int) -> Value:
        spans = call.code.arguments(call.offset)[position : position + 1]
        return self.evaluate(call.at(spans[0][0]), spans[0][1]) if spans else UNKNOWN

    def _asked_for(self, result: Value, step: Step, call: Site) -> Value:
        """`new List<Foo>()` holds Foos; `get<Foo>()`, `get(Foo.class)` and `make(Foo)` give one."""
        if result.foreign and result.written[:1].isupper() and result.at.path:
            return (
                result._replace(written=f"{result.written}<{step.text}>") if step.text else result
            )
        spans = call.code.arguments(call.offset)[:1]
        first = "".join(call.code.raw[slice(*span)] for span in spans).strip(' \n"')
        wanted = step.text or first.removesuffix(".class")
        if not re.fullmatch(r"[\w.*\[\]]+", wanted) or (result.foreign and wanted == first):
            return UNKNOWN
        value = self.values.written(wanted, call.scope, only_types=True)
        return value if value.meaning or typenames.is_list(wanted) else UNKNOWN

    def _or_guess(self, value: Value, name: str, boldly: bool) -> Value:
        """Where types are optional, one that leads nowhere does not rule the name out."""
        is_vague = self._table.untyped and value.written.isidentifier()
        if not self._guessing or value.meaning or (value and not is_vague):
            return value
        type_of = (lambda each: self.type_of(each).meaning) if boldly and not value else None
        found = guesses.by_name(self.names, name, type_of)
        return Value(found).as_guess() if found else value

    def _declared(self, definition: Definition) -> Value:
        symbol = self.names.symbol(definition)
        if symbol.type in ("this", SELF):
            return Value(next(iter(self.names.owners(*definition)), Meaning()), SELF)
        if written := symbol.annotation or symbol.type:
            return self.values.written(written, definition)
        if symbol.kind != Kind.FUNCTION:
            return self._initialised(definition)
        if not (self._table.untyped and symbol.body):
            return UNKNOWN
        if symbol.name[:1].isupper() and not symbol.owner:
            return Value(Meaning((definition,)))  # a constructor function
        return self._returned(definition)

    def _returned(self, function: Definition) -> Value:
        site = self._site_after(function, function)
        own = min(site.code.scopes.functions, default=None)
        return self._result(site, own) if own else UNKNOWN

    def _result(self, site: Site, function: Range) -> Value:
        """What a function's last returns give."""
        code = site.code
        returns = _RETURN.finditer(code.text, *function)
        starts = [
            each.end() for each in returns if code.scopes.function_at(each.start()) == function
        ]
        if not starts and (arrow := _ARROW.search(code.text, *function)) and arrow[1] != "{":
            starts = [arrow.start(1)]
        last = starts[::-1][:_MAX_RETURNS]
        values = (self.evaluate(site.at(at), code.statement_end(at)) for at in last)
        return next((value for value in values if value.meaning), UNKNOWN)

    def _initialised(self, variable: Definition) -> Value:
        symbol, symbols = self.names.symbol(variable), self.names.outline(variable.path).symbols
        above = range(variable.symbol - 1, -1, -1)
        method = next((i for i in above if symbols[i].kind != Kind.FIELD), variable.symbol)
        is_in_method = (
            symbols[method].kind == Kind.FUNCTION and symbols[method].span[2] >= symbol.row
        )
        site = self._site_after(
            variable, Definition(variable.path, method if is_in_method else symbol.parent)
        )
        rows = site.code.text.split("\n")[symbol.row - symbol.span[2] - 1 :]
        start = site.offset - len("\n".join(rows))
        name = site.code.text.find(symbol.name, start)
        sign = _INITIALISER.search(site.code.text[name + len(symbol.name) :]) if name >= 0 else None
        if not sign:
            return UNKNOWN
        return self.evaluate(site.at(name + len(symbol.name) + sign.end()), site.offset)

    def _site_after(self, definition: Definition, scope: Definition) -> Site:
        lines, span = self.names.lines(definition.path), self.names.symbol(definition).span
        last = "".join(lines[span[2] : span[2] + 1])[: span[3]]
        return excerpt(
            self.names.outline(definition.path), scope, lines, min(span[2], len(lines) - 1), last
        )
