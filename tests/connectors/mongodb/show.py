# ruff: noqa: F821
# Prints all that the scripts wrote. The test gives this `db` and `bson`.
import glob

for name in sorted(set(db.list_collection_names()) - {"orders"}):
    print(name, *sorted(db[name].index_information()))
    for document in db[name].find():
        print(" ", {key: value for key, value in document.items() if (key, type(value)) != ("_id", bson.ObjectId)})
for path in sorted(glob.glob("*_dump/*.bson")):
    with open(path, "rb") as dump:
        print(path, *bson.decode_all(dump.read()))
