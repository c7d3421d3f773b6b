"""Keeps an item's reason in Korean as well."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("change_items", sa.Column("reason_ko", sa.Text(), nullable=True))
