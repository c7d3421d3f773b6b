"""Gives one user to a person whose tokens carry several names, as those of Entra ID and Okta do."""

from collections.abc import Awaitable, Callable

import sqlalchemy as sa
from cachetools import LRUCache

from ..core.identity import Principal
from .database import Database
from .ledger_tables import change_sets
from .tables import chats, user_names


class People:
    """Decides once, for each of a person's names, which user it stands for. Nothing stored is ever moved."""

    def __init__(self, db: Database, has_account: Callable[[str], Awaitable[bool]]) -> None:
        self._db = db
        self._has_account = has_account
        self._users: LRUCache[tuple[str, str], str] = LRUCache(50_000)

    async def user_of(self, person: str, name: str, first: str) -> str:
        """Returns the user for `name`. A name that has stored work stays a user of its own.

        Any other name joins the user that the person already has, or becomes `first` if there is none.
        """
        if user := self._users.get((person, name)):
            return user
        connected = await self._has_account(name)

        def work(connection: sa.Connection) -> str:
            self._db.serialize_on(connection, f"person:{person}")
            own = sa.select(user_names.c.name, user_names.c.user).where(user_names.c.person == person)
            known = {row.name: row.user for row in connection.execute(own.order_by(user_names.c.name))}
            if name in known:
                return str(known[name])
            user = name if connected or _has_work(connection, name) else next(iter(known.values()), first)
            # Okta can give a leaver's login to someone else, who must not inherit the leaver's chats.
            if _person_behind(connection, user) not in (None, person):
                user = next(iter(known.values()), person)
            connection.execute(sa.insert(user_names).values(person=person, name=name, user=user))
            return user

        user = self._users[person, name] = await self._db.write(work, durable=True)
        return user


def person_of(connection: sa.Connection, principal: Principal) -> str | None:
    """Returns who a principal is, also if it was stored before principals named their person."""
    return principal.person or _person_behind(connection, principal.user)


def _person_behind(connection: sa.Connection, user: str) -> str | None:
    person: str | None = connection.scalar(sa.select(user_names.c.person).where(user_names.c.user == user))
    return person


def _has_work(connection: sa.Connection, user: str) -> bool:
    """Says whether `user` has chats or change sets. A change set outlives its chat."""
    proposed = change_sets.c.principal["user"].as_string() == user
    return any(connection.scalar(sa.select(sa.exists().where(c))) for c in (chats.c.owner == user, proposed))
