"""Adds schedules."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "schedules",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("principal", sa.JSON(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.Column("draft", sa.Text()),
        sa.Column("chat_id", sa.Text()),
        sa.Column("environment", sa.Text(), nullable=False),
        sa.Column("channels", sa.JSON(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("cron", sa.Text(), nullable=False),
        sa.Column("timezone", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("next_at", sa.Double()),
        sa.Column("reason", sa.JSON()),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("last", sa.JSON()),
        sa.Column("proposed_by", sa.Text()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_schedules"),
    )
    op.create_index("ix_schedules_owner_draft", "schedules", ["owner", "draft"], unique=True)
    op.create_index("ix_schedules_chat_id", "schedules", ["chat_id"])
    op.create_index("ix_schedules_next_at", "schedules", ["next_at"])
