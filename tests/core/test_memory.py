import asyncio
import gc
import weakref

import pytest

from deskhand.core.memory import FullCollections, free_gradually


class Thing:
    pass


@pytest.fixture
def full_collections():
    """Makes a large heap under a policy, and returns how many full collections that set off."""
    thresholds, callbacks = gc.get_threshold(), list(gc.callbacks)

    def count(policy):
        gc.freeze()
        gc.collect()
        gc.set_threshold(10_000, 3, 3)
        gc.callbacks.append(policy)
        heap = [[] for _ in range(400_000)]
        before = gc.get_stats()[2]["collections"]
        heap += ([] for _ in range(600_000))
        return gc.get_stats()[2]["collections"] - before

    yield count
    gc.callbacks[:] = callbacks
    gc.set_threshold(*thresholds)
    gc.unfreeze()


def test_a_large_heap_puts_off_full_collections_until_it_is_freed(full_collections):
    assert full_collections(FullCollections()) == 0
    gc.collect(1)
    assert gc.get_threshold() == (10_000, 3, 3)


def test_a_heap_that_stays_large_is_collected_in_the_end(full_collections):
    assert full_collections(FullCollections(longest_wait=0)) > 0


async def test_objects_are_freed_in_steps_once_their_owner_is_gone():
    owner = Thing()
    owner.things = [Thing() for _ in range(10_000)]
    alive = weakref.WeakSet(owner.things)
    free_gradually(owner, owner.things)
    del owner
    counts = {len(alive)}
    async with asyncio.timeout(30):
        while alive:
            await asyncio.sleep(0)
            counts.add(len(alive))
    assert max(counts) == 10_000 and len(counts) > 3
