"""One round of every fault, on a cluster of the test's own. `python -m benchmarks.chaos` is the long form."""

import tempfile
from pathlib import Path

import pytest

from benchmarks import chaos
from benchmarks.cluster import invariants
from benchmarks.cluster.deployment import running
from benchmarks.cluster.faults import KINDS, schedule
from benchmarks.cluster.users import JOBS
from tests.support import needs


@pytest.mark.timeout(600)
async def test_nothing_is_lost_doubled_or_left_locked():
    for name in ("nginx", "postgres", "redis-server", "weed"):
        needs.program(name)
    # Not pytest's folder, which PostgreSQL's user cannot reach.
    with tempfile.TemporaryDirectory() as folder:
        async with running(Path(folder), 2, chaos.SETTINGS, forked=True) as cluster:
            storm = chaos.Storm(cluster, seed=1)
            await storm.play(schedule(1, len(KINDS), 2, longest=2))
            users, found = storm.users, await storm.report()
            assert not any(found["violations"].values()), found
            assert found["messages by ending"]["success"] and found["items"]["done"]
            assert found["jobs"].keys() == JOBS.keys()

            # Each check must be able to fail.
            await cluster.stores.sql("UPDATE events SET kind = 'note' WHERE kind IN ('user', 'started')")
            first, *_ = writes = cluster.world.writes
            writes.clear()
            writes[first._replace(path="/elsewhere")] = 2
            users[0].messages[0].seen.text += "!"
            await cluster.stores.sql("UPDATE runs SET status = 'running'")
            spoilt = await invariants.violations(cluster, users, patience=0)
            assert all(spoilt.values()), [name for name in spoilt if not spoilt[name]]
