"""Prints cronsim's next run for each line of a file: expression, zone and time, between tabs."""

import sys
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from cronsim import CronSim

for line in Path(sys.argv[1]).read_text().splitlines():
    expression, zone, after = line.split("\t")
    run = next(CronSim(expression, datetime.fromtimestamp(int(after), ZoneInfo(zone))))
    print(int(run.timestamp()))
