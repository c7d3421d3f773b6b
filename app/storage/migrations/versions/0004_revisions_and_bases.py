"""Keeps what a proposal was before each revision, and the checks that its items depend on."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("change_sets", sa.Column("bases", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("change_sets", sa.Column("revision", sa.Integer(), nullable=False, server_default="1"))
    op.add_column("change_sets", sa.Column("versions", sa.JSON(), nullable=False, server_default="[]"))
    op.create_table(
        "revised_items",
        sa.Column("change_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("version", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("plan", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("change_id", "position", "version", name=op.f("pk_revised_items")),
    )
