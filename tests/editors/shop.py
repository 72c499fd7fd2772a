"""The small project that every editor opens."""

_HANDLER = """\
from shop.ledger import Ledger


def {name}_order(ledger: Ledger, order_id: str):
    order = ledger.find_order(order_id)
    if order is None:
        raise LookupError(f"There is no order {{order_id}}")
    ledger.record(order, "{name}")
"""

FILES = {
    "shop/ledger.py": """\
class Ledger:
    def __init__(self):
        self.orders = {}
        self.events = []

    def find_order(self, order_id):
        return self.orders.get(order_id)

    def record(self, order, event):
        self.events.append((order, event))
""",
    "shop/network.py": '''\
import time

ATTEMPTS = 5


def with_backoff(send, request):
    """Retry a failed request, waiting twice as long each time."""
    for attempt in range(ATTEMPTS):
        try:
            return send(request)
        except ConnectionError:
            time.sleep(2**attempt)
    raise TimeoutError(request)
''',
    "web/retry.js": "function retryFailedRequest(request) {\n  return fetch(request);\n}\n",
    **{f"shop/{name}.py": _HANDLER.format(name=name) for name in ("cancel", "ship", "invoice")},
    "shop/refund.py": "".join(_HANDLER.format(name="refund").splitlines(keepends=True)[:6]),
}

# What is typed on a new last line of refund.py, and what the other handlers suggest then.
TYPED, SUGGESTED = "raise Look", 'upError(f"There is no order {order_id}")'
SENTENCE = "wait twice as long after each failure"
HIT_PAGE = "https://git.example/acme/shop/blob/main/shop/network.py#L6-L13"

BILLING = {"tax.py": "RATE = 0.2\n\n\ndef value_added_tax(amount):\n    return amount * RATE\n"}

# `Carrier.dispatch` has a definition, an implementation, a sure use and a possible one.
CARRIERS = {
    "shop/carriers.py": """\
class Carrier:
    def dispatch(self): ...


class Ferry(Carrier):
    def dispatch(self): return "by sea"


def send(carrier: Carrier, unknown):
    carrier.dispatch()
    unknown.dispatch()
"""
}
