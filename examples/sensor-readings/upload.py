"""Writes the readings, as sensors would. Takes the stand-in's port."""

import sys

from baidubce.auth.bce_credentials import BceCredentials
from baidubce.bce_client_configuration import BceClientConfiguration
from baidubce.services.tsdb.tsdb_client import TsdbClient

MAY = 1714521600000  # 2024-05-01 00:00 UTC
HOUR, DAY = 3_600_000, 86_400_000


def series(metric: str, field: str, tags: dict[str, str], start: int, step: int, values: list[float]) -> object:
    points = [[start + index * step, value] for index, value in enumerate(values)]
    return {"metric": metric, "field": field, "tags": tags, "values": points}


credentials = BceCredentials("example-ak", "example-sk")
TsdbClient(BceClientConfiguration(credentials, endpoint=f"127.0.0.1:{sys.argv[1]}")).write_datapoints(
    [
        series("tide", "value", {"pier": "North"}, MAY, HOUR, [1.5, 2.25, 3.0, 2.5]),
        series("SurfaceCurrent", "east", {"buoy": "7"}, MAY, HOUR, [6.0, 1.0, -5.0]),
        series("SurfaceCurrent", "north", {"buoy": "7"}, MAY, HOUR, [8.0, 1.0, 12.0]),
        # A ferry reports every ten seconds while its engine runs.
        series("ferry", "knots", {"hullId": "F1"}, MAY + 6 * HOUR, 10_000, [0, 0, 4, 9, 11, 3]),
        series("ferry", "knots", {"hullId": "F1"}, MAY + DAY + 6 * HOUR, 10_000, [0, 7, 8]),
        series("ferry", "knots", {"hullId": "F1"}, MAY + 31 * DAY, 10_000, [0, 5]),
        series("ferry", "knots", {"hullId": "F2"}, MAY + 6 * HOUR, 10_000, [0, 2]),
    ]
)
