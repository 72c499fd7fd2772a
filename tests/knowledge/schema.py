"""A schema of 300 tables, many with names and columns that look like those of the others."""

CORE = {
    "customers": ("客户", "email TEXT", "country_id INT REFERENCES countries(id)"),
    "countries": ("国家", "iso_code TEXT"),
    "orders": ("订单", "buyer INT REFERENCES customers(id)", "placed_at DATE"),
    "order_lines": (
        "订单明细",
        "head INT REFERENCES orders(id)",
        "sku INT REFERENCES products(id)",
    ),
    "products": ("商品", "maker INT REFERENCES brands(id)", "price INT"),
    "brands": ("品牌", "slogan TEXT"),
    "t_x17": ("退款记录", "payment_id INT", "amount INT"),
    "payments": ("支付", "order_id INT", "iban TEXT"),
    "wide_profiles": ("档案", *(f"attribute_{n} TEXT" for n in range(400)), "shoe_size INT"),
}
REFERRED = ["staff_logs", "countries", "customers", "brands", "products", "orders"]  # made first
AREAS = "customer order product staff ticket fleet campaign ledger vendor asset survey"
KINDS = (
    "log archive draft import export setting template metric alert queue snapshot audit rule "
    "schedule comment attachment label quota lock cache report digest hook token badge bucket lane"
)


def statements():
    usual = ("name TEXT", "status TEXT", "created_at DATE", "editor INT REFERENCES staff_logs(id)")
    filler = {f"{area}_{kind}s": ("", *usual) for area in AREAS.split() for kind in KINDS.split()}
    tables = sorted([*list(filler.items())[: 300 - len(CORE)], *CORE.items()])
    tables.sort(key=lambda table: REFERRED.index(table[0]) if table[0] in REFERRED else 99)
    return "".join(
        f"CREATE TABLE {name} ( -- {comment}\n  id INTEGER PRIMARY KEY,\n  "
        + ",\n  ".join(columns)
        + "\n);\n"
        for name, (comment, *columns) in tables
    )
