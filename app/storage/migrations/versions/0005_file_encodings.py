"""Adds the encoding that a text file is read in. Older files have none, so theirs is detected."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("files", sa.Column("encoding", sa.Text()))
