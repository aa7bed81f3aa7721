# ruff: noqa: F821
# The test gives this `db` and the types of `bson`.
orders = [
    {
        "_id": ObjectId("65f000000000000000000001"),
        "count": 7,
        "price": 5.0,
        "paid": True,
        "placedAt": datetime(2024, 5, 1, 8, 30, 0, 250000),
        "address": {"postCode": "N1", "floor": 2},
        "tags": ["new", "gift"],
        "lines": [{"item": "wax", "count": 2}, {"item": "comb"}],
        "sizes": {"s": 1, "m": 2},
    },
    {
        "_id": "second",
        "count": "12",
        "price": 7.9,
        "paid": "TRUE",
        "address": "none",
        "tags": [1, None],
        "sizes": {"s": "x"},
    },
    {"_id": 3, "count": 2**32 + 300, "price": Decimal128("1.25"), "paid": None, "placedAt": "2024-05-02 09:00:00"},
]
db.orders.insert_many(orders)
with open("orders.bson", "wb") as dump:
    dump.writelines(map(bson.encode, orders))
with open("orders.properties", "w", newline="\r\n", encoding="utf-8-sig") as properties:
    properties.write(f"mongo.uri=mongodb://127.0.0.1:{db.client.address[1]}/shop.orders\n")
