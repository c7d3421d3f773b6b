"""Adds the table that says which user each of a person's names stands for."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "user_names",
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("person", "name", name="pk_user_names"),
    )
    op.create_index("ix_user_names_user", "user_names", ["user"])
    # These sessions do not say who their person is, so they could approve that person's own proposals.
    op.execute("DELETE FROM credentials WHERE kind = 'session' AND substr(owner, 1, 5) = 'oidc:'")
