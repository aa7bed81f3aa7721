"""Prints the documents as another client of MongoDB sees them. Takes the server's port."""

import sys

from pymongo import MongoClient

for document in MongoClient("127.0.0.1", int(sys.argv[1])).ferries.busiest_routes.find().sort("daily_arrivals", -1):
    print(document)
