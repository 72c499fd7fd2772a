import sqlite3
from contextlib import closing

import pytest

from tests.knowledge.schema import statements

NEEDED = {
    "Which brands do customers buy most?": "brands products order_lines orders customers",
    "total of orders by status last month": "orders customers order_lines",
    "每个品牌有多少商品": "brands products",
    "上个月的退款": "t_x17 payments",
    "who paid from this IBAN": "payments orders",
    "what is in fleet_quotas": "fleet_quotas staff_logs",
    "clients per nation": "customers countries",
}


@pytest.mark.parametrize("source", ["database:sqlite:///shop.db", "database:shop.sql"])
def test_of_300_tables_those_asked_about_and_their_joins_fit(user, source):
    user.write({"shop.sql": statements()})
    with closing(sqlite3.connect(user.root / "shop.db")) as database:
        database.executescript(f"BEGIN; {statements()} COMMIT;")

    with user.commands() as ifly:

        def ask(question):
            result = ifly("knowledge", question=question, assistant="iFlyDBA", sources=[source])
            assert result["prompt"].index("\n请仔细") <= 5000
            return result["items"][0]["tables"], result

        for question, needed in NEEDED.items():
            assert set(needed.split()) <= set(ask(question)[0]), question

        _, result = ask("average shoe size in wide_profiles")
        assert "shoe_size INT" in result["prompt"]
        assert result["notices"] == ["Not all columns of wide_profiles fit."]

        tables, result = ask("zzz")
        assert "staff_logs" in tables and "matches the question" in result["notices"][0]
