"""Does with pymongo what `connectors.py` has skep do. Takes `load FILE` or `scan`, after the server's port."""

import sys
from itertools import islice

from pymongo import MongoClient  # type: ignore[import-not-found]

BATCH = 10_000

database = MongoClient("127.0.0.1", int(sys.argv[1])).bench
if sys.argv[2] == "load":
    with open(sys.argv[3]) as file:
        while rows := [line[:-1].split("\t") for line in islice(file, BATCH)]:
            database.by_pymongo.insert_many(
                {"n": int(n), "name": name, "price": float(price), "city": city} for n, name, price, city in rows
            )
else:
    documents = database.large.find({}, {"_id": False, "n": True, "name": True, "price": True, "city": True})
    with open(sys.stdout.fileno(), "w") as output:
        output.writelines(f"{d['n']}\t{d['name']}\t{d['price']}\t{d['city']}\n" for d in documents.batch_size(BATCH))
