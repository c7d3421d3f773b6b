"""The SQL schema of change sets and their items. Both outlive their chat."""

import sqlalchemy as sa

from .tables import metadata

change_sets = sa.Table(
    "change_sets",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("chat_id", sa.Text, nullable=False),
    # The run that proposed it, whose later writes join it.
    sa.Column("run_id", sa.Text),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("digest", sa.Text, nullable=False),
    # Items are stored in several commits. Only those at a position below `size` belong to the set.
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("ordered", sa.Boolean, nullable=False),
    sa.Column("principal", sa.JSON, nullable=False),
    sa.Column("approver", sa.Text),
    sa.Column("environment", sa.Text, nullable=False),
    sa.Column("channel", sa.Text, nullable=False),
    sa.Column("channel_name", sa.Text, nullable=False),
    sa.Column("language", sa.Text, nullable=False),
    sa.Column("resource", sa.Text),
    # Warnings from the proposer, and those worked out from the items at each change.
    sa.Column("notes", sa.JSON, nullable=False),
    sa.Column("cautions", sa.JSON, nullable=False),
    sa.Column("also_read", sa.JSON, nullable=False),
    sa.Column("pause", sa.JSON(none_as_null=True)),
    sa.Column("undo_of", sa.Text),
    sa.Column("apply_run", sa.Text),
    # Its place in the channel's queue while it is applying. The lowest goes.
    sa.Column("turn", sa.Integer),
    # The checks and statements that its items depend on.
    sa.Column("bases", sa.JSON, nullable=False, server_default="[]"),
    sa.Column("revision", sa.Integer, nullable=False, server_default="1"),
    # The digest and size that it had before each revision or addition.
    sa.Column("versions", sa.JSON, nullable=False, server_default="[]"),
    # A set over several channels is a row for each. `part_of` is the set's ID, which has no row of its own.
    sa.Column("part_of", sa.Text),
    sa.Column("place", sa.Integer, nullable=False, server_default="0"),
    # Why a part writes nothing: its channel is unchanged, skipped or unread.
    sa.Column("left_out", sa.Text),
    # Equal for the parts that make the same change.
    sa.Column("likeness", sa.Text, nullable=False, server_default=""),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("approved_at", sa.Double),
    sa.Column("expires_at", sa.Double, nullable=False),
    sa.Index(None, "chat_id", "created_at"),
    sa.Index(None, "channel", "status"),
    sa.Index(None, "status", "expires_at"),
    sa.Index(None, "part_of"),
    sa.Index(None, "undo_of"),
    sa.Index("ix_change_sets_history", "channel", "environment", "approved_at", "id"),
)

# What an item was until a revision replaced it. `version` is a position in its set's `versions`.
revised_items = sa.Table(
    "revised_items",
    metadata,
    sa.Column("change_id", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("plan", sa.Text, nullable=False),
)

_ECHOED = sa.text("echo IS NOT NULL")

change_items = sa.Table(
    "change_items",
    metadata,
    sa.Column("change_id", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("resource", sa.Text),
    # JSON, kept as the very text that the digest covers.
    sa.Column("plan", sa.Text, nullable=False),
    sa.Column("record_id", sa.Text),
    sa.Column("result", sa.JSON(none_as_null=True)),
    # The fields that the API stored differently from how they were sent: {field: [sent, stored]}.
    sa.Column("echo", sa.JSON(none_as_null=True)),
    sa.Column("code", sa.Text),
    sa.Column("reason", sa.Text),
    sa.Column("reason_ko", sa.Text),
    sa.Column("inferred", sa.Boolean, nullable=False, server_default="0"),
    # Counts a person's retries after a refusal. Each gets an idempotency key of its own.
    sa.Column("attempt", sa.Integer, nullable=False, server_default="0"),
    sa.Index(None, "change_id", "status", "position", "action"),
    sa.Index("ix_change_items_echoed", "change_id", sqlite_where=_ECHOED, postgresql_where=_ECHOED),
)
