#!/usr/bin/python
# Python 2, as most such scripts are. Its print puts a space before each tab, and Hive keeps those spaces.
import sys
from datetime import datetime

for row in sys.stdin:
    due, returned = [datetime.strptime(day, "%m/%d/%Y") for day in row.rstrip("\n").split("\t")]
    print due, "\t", returned, "\t", "late" if returned > due else "in time"
