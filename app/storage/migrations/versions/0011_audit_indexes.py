"""Indexes the audit trail by chat and by change set, so that finding one's rows does not read them all."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    for column in ("chat_id", "change_id"):
        given = sa.text(f"{column} IS NOT NULL")
        op.create_index(
            f"ix_audit_{column}_id", "audit", [column, "id"], sqlite_where=given, postgresql_where=given
        )
