"""The SQL schema of chats, runs, the log, files and credentials. Times are epoch seconds."""

from typing import Any

import sqlalchemy as sa

metadata = sa.MetaData(
    naming_convention={"pk": "pk_%(table_name)s", "ix": "ix_%(table_name)s_%(column_0_N_name)s"}
)

USAGE_COLUMNS = ("model_calls", "input_tokens", "cached_tokens", "output_tokens", "estimated_tokens")


def _usage() -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.BigInteger, nullable=False, server_default="0") for name in USAGE_COLUMNS]


PARKED = 1e15
"""The `lease_until` of a chat whose run waits without a worker. No sweep reaches it."""
_BUSY = sa.text("lease_until IS NOT NULL")

chats = sa.Table(
    "chats",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False),
    # The caller's own name for the chat: a mail thread, or a client library's thread ID.
    sa.Column("thread", sa.Text),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("environment", sa.Text, nullable=False),
    sa.Column("channel", sa.Text),
    sa.Column("channel_name", sa.Text),
    # The selected channels after the first, each as [ID, name].
    sa.Column("more_channels", sa.JSON, nullable=False, server_default="[]"),
    # Other channels that were read in this chat. A later preview names them.
    sa.Column("also_read", sa.JSON, nullable=False),
    sa.Column("language", sa.Text, nullable=False),
    # Facts that arose between runs, one a line. The next run moves them into the log.
    sa.Column("notices", sa.Text, nullable=False, server_default=""),
    # The date and channel as the model was last told them.
    sa.Column("told", sa.Text, nullable=False, server_default=""),
    # The model's history starts at this entry. Earlier ones are in a summary.
    sa.Column("history_start", sa.Integer, nullable=False, server_default="0"),
    # Something has happened here that its owner has not opened the chat to see.
    sa.Column("unread", sa.Boolean, nullable=False, server_default="0"),
    # The lock. `run_id` with no `lease` is a chat reserved for a run that no worker has claimed yet.
    sa.Column("run_id", sa.Text),
    sa.Column("lease", sa.Text),
    sa.Column("lease_until", sa.Double),
    sa.Column("run_count", sa.Integer, nullable=False, server_default="0"),
    *_usage(),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("updated_at", sa.Double, nullable=False),
    sa.Index(None, "owner", "updated_at", "id"),
    sa.Index(None, "owner", "thread", unique=True),
    sa.Index(None, "lease_until", sqlite_where=_BUSY, postgresql_where=_BUSY),
    sa.Index(None, "owner", "lease_until", sqlite_where=_BUSY, postgresql_where=_BUSY),
)

# A run outlives its chat, without its input, so that deleting a chat does not refund its tokens.
runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("chat_id", sa.Text, nullable=False),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("principal", sa.JSON, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("message_id", sa.Text),
    sa.Column("input", sa.JSON, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("cancel", sa.Boolean, nullable=False),
    sa.Column("resumable", sa.Boolean, nullable=False),
    sa.Column("first_seq", sa.Integer),
    sa.Column("channel", sa.Text),
    *_usage(),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("ended_at", sa.Double),
    sa.Index(None, "chat_id", "number", unique=True),
    sa.Index(None, "chat_id", "message_id", unique=True),
    sa.Index(None, "chat_id", "status"),
    sa.Index(None, "owner", "created_at"),
)

events = sa.Table(
    "events",
    metadata,
    sa.Column("chat_id", sa.Text, primary_key=True),
    sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("run_id", sa.Text, nullable=False),
    sa.Column("step", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("data", sa.JSON, nullable=False),
)

files = sa.Table(
    "files",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("chat_id", sa.Text, nullable=False),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("size", sa.BigInteger, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("sheets", sa.JSON(none_as_null=True)),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("encoding", sa.Text),
    sa.Index(None, "chat_id", "created_at"),
)

workspace = sa.Table(
    "workspace",
    metadata,
    sa.Column("chat_id", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("record", sa.JSON, nullable=False),
)

ratings = sa.Table(
    "ratings",
    metadata,
    sa.Column("run_id", sa.Text, primary_key=True),
    sa.Column("chat_id", sa.Text, nullable=False),
    sa.Column("thumb", sa.Text),
    sa.Column("judge", sa.Text),
    sa.Column("scores", sa.JSON(none_as_null=True)),
    sa.Index(None, "chat_id"),
)

schedules = sa.Table(
    "schedules",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False),
    # The most that a run may do, and when the owner last showed that they have these rights.
    sa.Column("principal", sa.JSON, nullable=False),
    sa.Column("seen_at", sa.Double, nullable=False),
    # The card or request that made it.
    sa.Column("draft", sa.Text),
    sa.Column("chat_id", sa.Text),
    sa.Column("environment", sa.Text, nullable=False),
    # Each as [ID, name].
    sa.Column("channels", sa.JSON, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("cron", sa.Text, nullable=False),
    sa.Column("timezone", sa.Text, nullable=False),
    sa.Column("language", sa.Text, nullable=False),
    # Only an active schedule has `next_at`, and only a stopped one has `reason`.
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("next_at", sa.Double),
    sa.Column("reason", sa.JSON(none_as_null=True)),
    # How many runs in a row have failed, and how the last run ended.
    sa.Column("failures", sa.Integer, nullable=False),
    sa.Column("last", sa.JSON(none_as_null=True)),
    # Its newest run that proposed a change set.
    sa.Column("proposed_by", sa.Text),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("updated_at", sa.Double, nullable=False),
    sa.Index(None, "owner", "draft", unique=True),
    sa.Index(None, "chat_id"),
    sa.Index(None, "next_at"),
)

# What each schedule has told its owner, so that its next run tells only what is new.
schedule_memory = sa.Table(
    "schedule_memory",
    metadata,
    sa.Column("schedule_id", sa.Text, primary_key=True),
    sa.Column("subject", sa.Text, primary_key=True),
    sa.Column("told", sa.JSON, nullable=False),
    sa.Index(None, "subject"),
)

notifications = sa.Table(
    "notifications",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("chat_id", sa.Text, nullable=False),
    sa.Column("change_id", sa.Text),
    sa.Column("lines", sa.JSON, nullable=False),
    # When a sweep next takes it up. It has none once it is posted or given up.
    sa.Column("due_at", sa.Double),
    sa.Column("queued", sa.Boolean, nullable=False, server_default="0"),
    sa.Column("attempts", sa.Integer, nullable=False, server_default="0"),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Index(None, "chat_id"),
    sa.Index(None, "due_at"),
)

# The days, counted from 1970 in UTC, whose chats some process has begun to sample.
judged_days = sa.Table(
    "judged_days", metadata, sa.Column("day", sa.Integer, primary_key=True, autoincrement=False)
)

# API keys, sign-in links and console sessions. Only a hash of each secret is kept.
credentials = sa.Table(
    "credentials",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("hash", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("principal", sa.JSON, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("expires_at", sa.Double),
    sa.Column("revoked_at", sa.Double),
    sa.Index(None, "hash", unique=True),
)

# Which user each of a person's names at the identity provider stands for.
user_names = sa.Table(
    "user_names",
    metadata,
    sa.Column("person", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("user", sa.Text, nullable=False),
    sa.Index(None, "user"),
)

upstream_tokens = sa.Table(
    "upstream_tokens",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("sealed", sa.Text),
    sa.Column("version", sa.Integer, nullable=False, server_default="0"),
    sa.Column("refreshing_until", sa.Double, nullable=False, server_default="0"),
)

# Who is running now. It describes no data, so a backup leaves it out.
processes = sa.Table(
    "processes",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("secret", sa.Text, nullable=False),
    sa.Column("files", sa.Text, nullable=False),
    sa.Column("alive_until", sa.Double, nullable=False),
)

_IN_CHAT, _OF_CHANGE = sa.text("chat_id IS NOT NULL"), sa.text("change_id IS NOT NULL")

audit = sa.Table(
    "audit",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("actor", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("environment", sa.Text),
    sa.Column("channel", sa.Text),
    sa.Column("chat_id", sa.Text),
    sa.Column("run_id", sa.Text),
    sa.Column("change_id", sa.Text),
    sa.Column("method", sa.Text),
    sa.Column("path", sa.Text),
    sa.Column("outcome", sa.Text),
    sa.Column("status", sa.Integer),
    sa.Column("reason", sa.Text),
    sa.Index(None, "at"),
    sa.Index(None, "channel", "id"),
    sa.Index(None, "chat_id", "id", sqlite_where=_IN_CHAT, postgresql_where=_IN_CHAT),
    sa.Index(None, "change_id", "id", sqlite_where=_OF_CHANGE, postgresql_where=_OF_CHANGE),
)
