"""Adds notifications, what each schedule has told, and the mark of an unread chat."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("chats", sa.Column("unread", sa.Boolean(), nullable=False, server_default="0"))
    op.create_table(
        "notifications",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("chat_id", sa.Text(), nullable=False),
        sa.Column("change_id", sa.Text()),
        sa.Column("lines", sa.JSON(), nullable=False),
        sa.Column("due_at", sa.Double()),
        sa.Column("queued", sa.Boolean(), nullable=False, server_default="0"),
        sa.Column("attempts", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_notifications"),
    )
    op.create_index("ix_notifications_chat_id", "notifications", ["chat_id"])
    op.create_index("ix_notifications_due_at", "notifications", ["due_at"])
    op.create_table(
        "schedule_memory",
        sa.Column("schedule_id", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("told", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("schedule_id", "subject", name="pk_schedule_memory"),
    )
    op.create_index("ix_schedule_memory_subject", "schedule_memory", ["subject"])
