"""The SQL schema of search. Passages and vectors are derived: whatever is missing is made again."""

import sqlalchemy as sa

from .tables import metadata

search_parts = sa.Table(
    "search_parts",
    metadata,
    sa.Column("file_id", sa.Text, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("is_last", sa.Boolean, nullable=False),
    sa.Column("passages", sa.Text, nullable=False),
)

search_vectors = sa.Table(
    "search_vectors",
    metadata,
    # A file's ID, or a channel.
    sa.Column("scope", sa.Text, primary_key=True),
    # Of the model's name and the text, so a vector is found only by someone who already has its text.
    sa.Column("hash", sa.Text, primary_key=True),
    # A channel's only: nothing says when one of its records is gone.
    sa.Column("expires_at", sa.Double),
    sa.Column("vector", sa.LargeBinary, nullable=False),
    sa.Index(None, "expires_at"),
)

file_metadata = sa.Table(
    "file_metadata",
    metadata,
    sa.Column("file_id", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)
