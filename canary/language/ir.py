"""The rule IR. Sentences, typed assertions and policy keys that mean the same lower to equal nodes."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from enum import Enum
from typing import Any, Literal, TypeAlias, TypeVar, cast

from msgspec import Struct
from msgspec.structs import astuple

from canary.diagnostics import Place, Severity
from canary.support.paths import JsonPath


class Node(Struct, frozen=True):
    """The base of every part of a rule. Structs cost far less at start-up than dataclasses."""


class Placed(Node, frozen=True, eq=False):
    """A node that also knows how and where it was written, which takes no part in equality."""

    def meaning(self) -> tuple[object, ...]:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.meaning() == other.meaning()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.meaning())

    def __repr__(self) -> str:
        return f"{type(self).__name__}{tuple(part for part in astuple(self) if not isinstance(part, Place))}"


N = TypeVar("N", bound=Node)
_LEAVES = frozenset((type(None), str, bool, int, Decimal, Place))

# --- tools and fields


class ToolName(Placed, frozen=True):
    text: str
    """`*` stands for any run of characters."""
    place: Place | None = None

    def meaning(self) -> tuple[object, ...]:
        return (self.text,)


class Tools(Node, frozen=True):
    names: tuple[ToolName, ...] = ()
    inverted: bool = False
    """Every tool but `names`; with no names, any tool."""

    @classmethod
    def named(cls, *names: str) -> "Tools":
        return cls(tuple(map(ToolName, names)))


ANY_TOOL = Tools(inverted=True)

StepRoot = Literal["args", "result", "step"]
ReplyRoot = Literal["output", "json", "context", "latency", "cost", "input tokens", "output tokens", "finish reason"]

IN_MILLISECONDS = ("latency", "duration")


Root: TypeAlias = StepRoot | ReplyRoot | Literal["item"]
"""`item` is the item of a list that the nearest Items is looking at."""


class Field(Placed, frozen=True):
    root: Root
    path: JsonPath = ()
    place: Place | None = None

    def meaning(self) -> tuple[object, ...]:
        return self.root, self.path


class Same(Node, frozen=True):
    keys: tuple[Field, ...] = ()
    """With no keys: the same tool and the same arguments."""
    earlier: tuple[Field, ...] = ()
    """Where the earlier of the two steps holds each key, if that differs for any, as in `with bill_id as id`."""

    @property
    def of_earlier(self) -> "Same":
        return Same(self.earlier) if self.earlier else self


class Window(Node, frozen=True):
    unit: Literal["steps", "seconds", "turn", "row"]
    """`row`, for `in a row`, scopes only a Count."""
    size: Decimal = Decimal(1)


class Latest(Placed, frozen=True):
    """Part of the result of the most recent earlier successful call."""

    part: Field
    tools: Tools
    same: Same | None = None
    written_as: tuple[str, JsonPath] | None = None
    """The name and path of the Named that this replaced, which messages use to refer to it."""

    def meaning(self) -> tuple[object, ...]:
        return self.part, self.tools, self.same


class CallCount(Node, frozen=True):
    """`number of x calls`: the earlier ones that succeeded."""

    tools: Tools
    window: Window | None = None
    same: Same | None = None


class Named(Placed, frozen=True):
    """`the NAME`, or a part of it. `names.resolve` puts the defined value in its place."""

    name: str
    path: JsonPath = ()
    place: Place | None = None

    def meaning(self) -> tuple[object, ...]:
        return self.name, self.path


# --- values


class Truth(Enum):
    """Not bool, which Python holds equal to 1 and 0."""

    TRUE = True
    FALSE = False


class Regex(Node, frozen=True):
    source: str
    ignore_case: bool = False


class Personal(Node, frozen=True):
    """Stands where a text is searched for, as `a card number` does."""

    kind: str
    """One of `personal_data.KINDS`."""


class Clock(Placed, frozen=True):
    """`define now as …` or `define time zone as …`. `names.resolve` merges the two into each date test and Now."""

    now: str | None = None
    zone: str | None = None
    place: Place | None = None

    def meaning(self) -> tuple[object, ...]:
        return self.now, self.zone


class Now(Node, frozen=True):
    """`now`, `today`, or a time counted from now: `8 days ago` has negative seconds."""

    seconds: Decimal = Decimal(0)
    months: int = 0
    is_day: bool = False
    clock: Clock | None = None
    in_hours: bool = False
    """True for whole days written as hours, such as `48 hours ago`, which need a time of day."""


Constant: TypeAlias = str | Decimal | Truth


class Computed(Node, frozen=True):
    """A value made from others, such as `length of items` or `price minus 5`."""

    function: str
    """Its name in `functions.FUNCTIONS`."""
    operands: tuple["Operand", ...]


Input: TypeAlias = Field | Latest | CallCount | Now | Named
Expression: TypeAlias = Input | Computed
Operand: TypeAlias = Expression | Constant
Wanted: TypeAlias = Operand | tuple[Constant, ...] | Regex | Personal
"""What a value can be tested against."""


class Quoted(Node, frozen=True):
    """A text as a sentence writes it. For messages and fixes; in a rule, a text is a plain str."""

    text: str


# --- conditions


class Test(Node, frozen=True):
    """Always positive: `is not`, `does not` and `is missing` are a Not around it."""

    subject: Expression
    operator: str
    """Its name in `tests.TESTS`."""
    value: Wanted | None = None
    quantifier: Literal["every", "any"] | None = None
    """The test is of the items of `source`, and `subject` is computed for each."""
    ignore_case: bool = False
    clock: Clock | None = None

    @property
    def source(self) -> Expression:
        """The subject without `length of` around it."""
        found = self.subject
        while isinstance(found, Computed) and found.function == "length" and isinstance(found.operands[0], Expression):
            found = found.operands[0]
        return found

    @property
    def of_length(self) -> bool:
        return isinstance(self.subject, Computed) and self.subject == Computed("length", (self.source,))

    @property
    def quantity(self) -> Root | None:
        """The root of the field that is tested, which sets the unit of a number."""
        return source.root if isinstance(source := self.source, Field) else None


class Items(Node, frozen=True):
    """`at most N items of LIST have (CONDITION)`. `every item has C` is `no item has not C`."""

    source: Expression
    condition: "Condition"
    minimum: int = 0
    maximum: int | None = None


class IsJson(Node, frozen=True):
    only: bool = False
    """With no prose or code fence around it."""


class IsRefusal(Node, frozen=True):
    pass


class FitsSchema(Node, frozen=True):
    schema_json: str


class Similar(Node, frozen=True):
    text: str
    threshold: Decimal = Decimal("0.8")
    model: str | None = None


class Judged(Node, frozen=True):
    criteria: str
    threshold: Decimal = Decimal("0.7")


class Grounded(Node, frozen=True):
    threshold: Decimal = Decimal(1)
    """The share of the reply's sentences that the context must support."""


class CitesRetrieved(Node, frozen=True):
    pass


class Retrieved(Node, frozen=True):
    ids: tuple[Constant, ...] | str
    """A str is a variable that stands for the list."""
    percent: Decimal | None = None
    """None asks for any one of them."""


class PythonCheck(Node, frozen=True):
    function: str
    """`file.py:function` or `package.module:function`, looked for from `folder`."""
    folder: str = "."
    params_json: str = "{}"
    """Further arguments, by name."""
    threshold: Decimal | None = None


class Not(Node, frozen=True):
    operand: "Condition"


class And(Node, frozen=True):
    operands: tuple["Condition", ...]


class Or(Node, frozen=True):
    operands: tuple["Condition", ...]


RetrievalTest: TypeAlias = Grounded | CitesRetrieved | Retrieved
AskedTest: TypeAlias = Similar | Judged | PythonCheck | RetrievalTest
"""A test that needs a model, the user's code or the retrieved context."""
ReplyTest: TypeAlias = IsJson | IsRefusal | FitsSchema | AskedTest
SingleTest: TypeAlias = Test | Items | ReplyTest
Condition: TypeAlias = SingleTest | Not | And | Or

# --- steps

Outcome = Literal["attempted", "successful", "failed"]


class Call(Node, frozen=True):
    tools: Tools
    outcome: Outcome = "attempted"
    where: Condition | None = None


class Message(Node, frozen=True):
    role: Literal["user", "assistant"]
    texts: tuple[str | Regex | Personal, ...] = ()
    """The message must contain one of these. With none, any message with text matches."""
    where: Condition | None = None
    agrees: bool = False
    """`user agrees`: the message answers the assistant with a plain yes."""

    @property
    def quoted_texts(self) -> list[Quoted | Regex | Personal]:
        return [Quoted(text) if isinstance(text, str) else text for text in self.texts]


StepPattern: TypeAlias = Call | Message


# --- what a rule requires


class Never(Node, frozen=True):
    """`never ACT`; also `call x only where C`, which is `never call x where not C`."""

    act: StepPattern


class Precedence(Node, frozen=True):
    """`ACT only after EVENT`"""

    act: StepPattern
    event: StepPattern
    same: Same | None = None
    window: Window | None = None
    each_time: bool = False


class Ban(Node, frozen=True):
    """`never ACT after EVENT`"""

    act: StepPattern
    event: StepPattern
    same: Same | None = None
    window: Window | None = None
    unless: StepPattern | None = None


class Response(Node, frozen=True):
    """`after EVENT, must ACT`"""

    event: StepPattern
    act: StepPattern
    same: Same | None = None
    window: Window | None = None


class Order(Node, frozen=True):
    """`must call x then y`"""

    stages: tuple[Tools, ...]


class Provenance(Node, frozen=True):
    """`call x only with k from SOURCE`"""

    tools: Tools
    key: Field
    sources: Tools
    from_user: bool = False


class Count(Node, frozen=True):
    """`at most`, `at least` and `exactly N times`; also `must ACT`, which is `at least once`."""

    act: StepPattern
    minimum: int = 0
    maximum: int | None = None
    per_tool: bool = False
    window: Window | None = None
    same: Same | None = None


class Distinct(Node, frozen=True):
    """`call x with at most N different k`"""

    act: Call
    key: Field
    maximum: int


class Position(Node, frozen=True):
    """`must call x first` or `last`, among the calls; `must say … in the first reply`, among the agent's messages."""

    act: StepPattern
    at: Literal["first", "last"]


class Alone(Node, frozen=True):
    """A call may not share its model message with other calls, or with text."""

    without: Literal["calls", "text"]


class ArgumentSum(Node, frozen=True):
    """`k of TOOLS`"""

    key: Field
    calls: Call


Measure = Literal["steps", "tool calls", "failed calls", "cost", "tokens", "input tokens", "output tokens", "duration"]


class Budget(Node, frozen=True):
    """`total Q is at most V`. A duration is in milliseconds."""

    quantity: Measure | ArgumentSum
    limit: Decimal | Expression
    """Only the sum of an argument has a limit that varies. It is read at each call."""
    per_turn: bool = False
    window: Window | None = None
    """A sliding window of steps or seconds."""
    same: Same | None = None


class ReplyCheck(Node, frozen=True):
    condition: Condition


TraceBody: TypeAlias = (
    Never | Precedence | Ban | Response | Order | Provenance | Count | Distinct | Position | Alone | Budget
)


class Rule(Placed, frozen=True):
    body: TraceBody | ReplyCheck
    severity: Severity = "error"
    reason: str | None = None
    text: str = ""
    """The sentence as written, or the one that a key or typed assertion stands for."""
    name: str | None = None
    """The rule's own name, its policy key, or the type of its typed assertion."""
    place: Place | None = None

    def meaning(self) -> tuple[object, ...]:
        return self.body, self.severity, self.reason

    @property
    def label(self) -> str:
        return self.name or self.text


GateFigure = Literal["pass rate", "latency", "cost"]


class Gate(Placed, frozen=True):
    """A bound on a figure of a whole run: a floor under a pass rate, or a ceiling in milliseconds or dollars."""

    figure: GateFigure
    limit: Decimal
    inclusive: bool = True
    percentile: int | None = None
    tag: str | None = None
    severity: Severity = "error"
    reason: str | None = None
    text: str = ""
    place: Place | None = None

    def meaning(self) -> tuple[object, ...]:
        return self.figure, self.limit, self.inclusive, self.percentile, self.tag, self.severity, self.reason


# --- definitions


class Group(Node, frozen=True):
    """`define NAME as x or y`"""

    name: ToolName
    tools: Tools


class Failure(Node, frozen=True):
    """`define failure of TOOLS as COND`"""

    tools: Tools
    condition: Condition


class Value(Placed, frozen=True):
    """`define NAME as VALUE`"""

    name: str
    value: Expression | Decimal | str
    """A str is a date."""
    place: Place | None = None

    def meaning(self) -> tuple[object, ...]:
        return self.name, self.value


Definition: TypeAlias = Group | Failure | Value | Clock
Statement: TypeAlias = Rule | Definition


class RuleSet(Node, frozen=True):
    """Rules with every group, value and clock expanded. The definitions are kept for rules that are added later."""

    rules: tuple[Rule, ...] = ()
    failures: tuple[Failure, ...] = ()
    groups: tuple[Group, ...] = ()
    values: tuple[Value, ...] = ()
    clocks: tuple[Clock, ...] = ()


Printable: TypeAlias = (
    Statement | Gate | TraceBody | ReplyCheck | StepPattern | Condition | Expression
    | Tools | Same | Window | ArgumentSum | Regex | Quoted | Personal
)  # fmt: skip
"""Every node that has words of its own in a sentence."""


def is_reply_rule(statement: Node) -> bool:
    return isinstance(statement, Rule) and isinstance(statement.body, ReplyCheck)


def tests_in(condition: Condition) -> Iterator[SingleTest]:
    """The single tests of a condition, without descending into an Items."""
    if isinstance(condition, Not):
        yield from tests_in(condition.operand)
    elif isinstance(condition, And | Or):
        for operand in condition.operands:
            yield from tests_in(operand)
    else:
        yield condition


def inputs_of(part: Condition | Wanted | None) -> Iterator[Input]:
    """What a condition or a value reads: of its own step or reply, of earlier calls, and the clock."""
    within: tuple[Condition | Wanted | None, ...] = ()
    match part:
        case Test(subject, _, value):
            within = subject, value
        case Items(source, condition):
            within = source, condition
        case Not(operand):
            within = (operand,)
        case Computed(_, operands):
            within = operands
        case And(joined) | Or(joined):
            within = joined
    if isinstance(part, Input):
        yield part
    for inner in within:
        yield from inputs_of(inner)


def find(node: object, kind: type[N]) -> Iterator[N]:
    """Every node of one kind within `node`, itself included, in reading order."""
    waiting = [node]
    while waiting:
        if type(node := waiting.pop()) in _LEAVES:
            continue
        if isinstance(node, kind):
            yield node
        if isinstance(node, Node):
            waiting += astuple(node)[::-1]
        elif isinstance(node, tuple):
            waiting += node[::-1]


def transform(node: N, change: Callable[[Node], Node]) -> N:
    """`node` rebuilt from the leaves up, with `change` applied to each node in it."""

    def visit(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(visit, value))
        if not isinstance(value, Node):
            return value
        return change(type(value)(*map(visit, astuple(value))))

    return cast(N, visit(node))
