"""What the clients' scripts have in common. Each takes a port and a password, and prints what it sees."""

import re
import sys
from pathlib import Path

HOST = "127.0.0.1"
PORT, PASSWORD = int(sys.argv[1]), sys.argv[2]
CLEAR_UP = "DROP DATABASE shop CASCADE"


def statements(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line.rstrip(";") for line in lines]


def show(*values):
    """Leaves out what differs from run to run."""
    line = " ".join(map(str, values))
    print(re.sub(r"file:[^'\s]*/warehouse|\b1[7-9]\d{8}\b", "*", line))
