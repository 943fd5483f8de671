"""Stored code on the random programs of tests/generated, whose late rounds take paths that the early ones do not."""

import dataclasses

from tests.generated import execution
from tests.generated.run import make_campaign
from tests.scenarios import Sandbox
from tests.warm_cache import OPTIMIZED, Cache

PROGRAMS = 30


def test_checksums_are_the_same_warm(box: Sandbox) -> None:
    cache = Cache(box)
    subject = dataclasses.replace(box.subject, environment=box.subject.environment | cache.environment)
    campaign = make_campaign(subject, "template", 3 * ["tiers"], box.folder)
    first = int(box.subject.environment.get("SEED", "1"))
    with execution.warm_javac() as javac:
        reports = campaign.check_batch(javac, range(first, first + PROGRAMS))
    assert not reports, "\n".join(reports)
    assert cache.count(OPTIMIZED) > PROGRAMS, cache.command("explain")
