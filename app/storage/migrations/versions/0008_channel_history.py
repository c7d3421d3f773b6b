"""Keeps when each change set was approved, and indexes a channel's sets by that time.

An older set takes the time from the audit trail or, where that is gone, the time of its proposal.
"""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("change_sets", sa.Column("approved_at", sa.Double()))
    op.execute("UPDATE change_sets SET approved_at = created_at WHERE approver IS NOT NULL")
    op.execute("""
        UPDATE change_sets SET approved_at = approvals.at
        FROM (
            SELECT change_id, min(at) AS at FROM audit WHERE action = 'approved' GROUP BY change_id
        ) approvals
        WHERE approvals.change_id = coalesce(change_sets.part_of, change_sets.id)
    """)
    op.create_index("ix_change_sets_history", "change_sets", ["channel", "environment", "approved_at", "id"])
