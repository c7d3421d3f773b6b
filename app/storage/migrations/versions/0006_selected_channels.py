"""Lets a chat select several channels. An older chat has only its first."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("chats", sa.Column("more_channels", sa.JSON(), nullable=False, server_default="[]"))
