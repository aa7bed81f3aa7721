"""PyHive, SQLAlchemy and impyla: DDL, an insert, every type, and their table browsers."""

import sqlalchemy
from impala import dbapi
from pyhive import hive
from shared import CLEAR_UP, HOST, PASSWORD, PORT, show, statements


def run_all(cursor, knows_intervals):
    for statement in statements("setup.sql"):
        cursor.execute(statement)
    for query in statements("queries.sql"):
        if "INTERVAL" in query and not knows_intervals:
            continue
        cursor.execute(query)
        show(cursor.description)
        show(cursor.fetchall())


def with_pyhive():
    cursor = hive.connect(HOST, PORT, username="ann", password=PASSWORD, auth="CUSTOM").cursor()
    run_all(cursor, knows_intervals=True)
    try:
        cursor.execute("SELECT * FROM nowhere")
    except hive.OperationalError as error:
        show(error.args[0].status.sqlState, error.args[0].status.errorCode)
    with_sqlalchemy()
    cursor.execute(CLEAR_UP)


def with_sqlalchemy():
    engine = sqlalchemy.create_engine(f"hive://ann:{PASSWORD}@{HOST}:{PORT}/shop?auth=CUSTOM")
    browser = sqlalchemy.inspect(engine)
    show(browser.get_schema_names(), browser.get_table_names(), browser.get_indexes("every"))
    show(browser.has_table("every"), browser.has_table("nowhere", "shop"))
    every = sqlalchemy.Table("every", sqlalchemy.MetaData(), autoload_with=engine)
    show([(column.name, type(column.type).__name__) for column in every.columns])
    with engine.connect() as connection:
        show(connection.execute(every.select().where(every.c.vc == "var")).all())


def with_impyla():
    cursor = dbapi.connect(HOST, PORT, user="ann", password=PASSWORD, auth_mechanism="PLAIN").cursor()
    run_all(cursor, knows_intervals=False)
    cursor.get_databases()
    show(cursor.fetchall())
    cursor.get_tables("shop")
    show(sorted(cursor.fetchall()))
    show(cursor.table_exists("every", "shop"), cursor.get_table_schema("every", "shop"), cursor.ping())
    cursor.execute(CLEAR_UP)


with_pyhive()
with_impyla()
