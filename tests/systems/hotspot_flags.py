"""The flags of the releases of HotSpot that may have to be fetched."""

from bench import downloads
from tests.launcher.flags import check_against_hotspot
from tests.scenarios import Sandbox


def test_every_release(box: Sandbox) -> None:
    for release in (17, 21, 25):
        check_against_hotspot(box, downloads.hotspot(release))
