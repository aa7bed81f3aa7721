"""The calls that Hue's editor and table browser make, as its hive_server2_lib.py has them."""

from raw import FIRST, Refused, Session
from shared import CLEAR_UP, show, statements

hue = Session({"hive.server2.proxy.user": "hue"})


def listing(method, keep=slice(None), **fields):
    operation = hue.start(method, **fields)
    show(method, fields, hue.headings(operation))
    for row in sorted(hue.fetch(operation), key=str):
        show(" ", row[keep])
    hue.call("CloseOperation", operationHandle=operation)


def report(statement):
    operation = hue.execute(statement)
    show(statement, hue.headings(operation))
    for row in hue.fetch(operation):
        if not any(word in str(row) for word in ("CreateTime", "Owner:", "totalSize", "rawDataSize")):
            show(" ", row)


settings = hue.fetch(hue.execute("SET -v"), FIRST, rows=-1)
show([row for row in settings if row[0].startswith("hive.variable.substitute.depth=")])
for statement in statements("setup.sql"):
    show(hue.rows(statement))

listing("GetCatalogs")
listing("GetSchemas")
listing("GetSchemas", schemaName="sh*")
show(sorted(set(hue.fetch(hue.start("GetTableTypes"))) - {("INDEX_TABLE",)}))
listing("GetTypeInfo")
listing("GetTables", schemaName="shop", tableName="*", tableTypes=["TABLE", "VIEW", "EXTERNAL_TABLE"])
listing("GetTables", schemaName="shop", tableName="%", tableTypes=["VIEW"])
listing("GetTables", schemaName="shop", tableName="item\\_l_st")
listing("GetColumns", schemaName="shop", tableName="every")
listing("GetColumns", schemaName="s%", tableName="maker", columnName="i%")
listing("GetFunctions", slice(5), functionName="explod%")
listing("GetPrimaryKeys", schemaName="shop", tableName="maker")
listing("GetCrossReference", foreignSchemaName="shop", foreignTableName="item_list")
listing("GetCrossReference", parentSchemaName="shop", parentTableName="maker")
show(hue.headings(hue.execute("DESCRIBE DATABASE EXTENDED `shop`")))
report("DESCRIBE `shop`.`every`")
report("DESCRIBE FORMATTED `shop`.`every`")
report("DESCRIBE FORMATTED `shop`.`every` PARTITION(`day`='d1')")
report("DESCRIBE FORMATTED `shop`.`item_list`")
report("DESCRIBE FORMATTED `shop`.`cheap`")
report("SHOW PARTITIONS `shop`.`every`")
report("SHOW COLUMNS IN cheap")
report("SHOW EXTENDED TABLES")
report("SET hive.variable.substitute.depth")
show(hue.headings(hue.execute("EXPLAIN SELECT 1")))

hue.rows("SET n=3")
overlay = {"hive.cli.print.header": "true"}
query = hue.execute("SELECT explode(array(1, 2, ${hiveconf:n}))", runAsync=True, confOverlay=overlay)
show(query.hasResultSet, hue.wait(query), hue.headings(query))
show(hue.fetch(query, FIRST, rows=2), hue.fetch(query), hue.fetch(query), hue.fetch(query, FIRST))
show(hue.fetch(query, FIRST, rows=-1, kind=1) is not None, hue.rows("SET hive.cli.print.header"))
hue.call("CloseOperation", operationHandle=query)

hue.rows(CLEAR_UP)
hue.call("CloseSession", sessionHandle=hue.handle)
try:
    hue.rows("SELECT 1")
except Refused as error:
    show(str(error).split(":")[0])
