"""The team's users, and the tokens that identify them. Only a token's hash is kept."""

import hashlib
import secrets

from ifly_ls.catalog.records import LOCAL_USER, NotFound, User, label, now
from ifly_ls.catalog.stores.store import Store
from ifly_ls.core.errors import InputError
from ifly_ls.core.records import Record


class Member(Record, frozen=True):
    name: str
    enterprise: str
    tokens: int
    collections: int


class Users:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, name: str, enterprise: str) -> str:
        """A new token. A user who exists keeps their collections and their other tokens."""
        name, enterprise = label("name", name), label("enterprise", enterprise)
        token = f"ifly_{secrets.token_hex(24)}"
        with self._store.writing() as db:
            db.run(
                "INSERT INTO users (id, name, enterprise, created) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (enterprise, name) DO NOTHING",
                *(secrets.token_hex(8), name, enterprise, now()),
            )
            db.run(
                "INSERT INTO api_tokens (hash, owner, created) "
                "SELECT ?, id, ? FROM users WHERE name = ? AND enterprise = ?",
                *(_hash(token), now(), name, enterprise),
            )
        return token

    def identify(self, token: str) -> User | None:
        rows = self._store.query(
            "SELECT u.id, u.name, u.enterprise FROM api_tokens t JOIN users u ON u.id = t.owner "
            "WHERE t.hash = ?",
            _hash(token),
        )
        return User(*rows[0]) if rows else None

    def members(self) -> list[Member]:
        """Those who have a token or own something."""
        rows = self._store.query(
            "SELECT name, enterprise, (SELECT count(*) FROM api_tokens WHERE owner = u.id), "
            "(SELECT count(*) FROM collections WHERE owner = u.id) "
            "FROM users u WHERE id <> ? ORDER BY enterprise, name",
            LOCAL_USER.id,
        )
        return [Member(*row) for row in rows if any(row[2:])]

    def find(self, name: str, enterprise: str | None = None) -> User:
        rows = self._store.query(
            "SELECT id, name, enterprise FROM users WHERE name = ? AND id <> ?", name, LOCAL_USER.id
        )
        users = [User(*row) for row in rows if enterprise in (None, row[2])]
        if not users:
            raise NotFound(f"There is no user {name}.")
        if len(users) > 1:
            enterprises = " and ".join(sorted(user.enterprise for user in users))
            raise InputError(f"There is a {name} in {enterprises}; name the enterprise.")
        return users[0]

    def revoke(self, user: User) -> None:
        """Ends all access. The user stays on record only as the owner of collections."""
        with self._store.writing() as db:
            db.run("DELETE FROM api_tokens WHERE owner = ?", user.id)
            db.run("DELETE FROM git_tokens WHERE owner = ?", user.id)
            db.run(
                "DELETE FROM users WHERE id = ? "
                "AND NOT EXISTS (SELECT 1 FROM collections WHERE owner = users.id)",
                user.id,
            )


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
