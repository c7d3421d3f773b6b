"""Lets a change set have a part for each of several channels. Each older set stays a set of its own."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("change_sets", sa.Column("part_of", sa.Text()))
    op.add_column("change_sets", sa.Column("place", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("change_sets", sa.Column("left_out", sa.Text()))
    op.add_column("change_sets", sa.Column("likeness", sa.Text(), nullable=False, server_default=""))
    op.create_index("ix_change_sets_part_of", "change_sets", ["part_of"])
    op.create_index("ix_change_sets_undo_of", "change_sets", ["undo_of"])
