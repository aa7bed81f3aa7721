"""Sessions, cancelling, logs and streaming."""

from pathlib import Path

from raw import FIRST, STATES, Session, refusal

MANY = "SELECT p, repeat('x', 100) s FROM (SELECT posexplode(split(space({} - 1), ' ')) AS (p, v)) t"
SLEEP = "SELECT TRANSFORM(1) USING 'sleep 600' AS (x)"


def sessions_keep_their_own_state():
    one, other = Session({"set:hivevar:v": "given"}), Session()
    one.rows("SET a.b=x;y")
    one.rows("CREATE TEMPORARY TABLE own AS SELECT '${v}' v")
    one.rows("CREATE TEMPORARY MACRO twice(n INT) n * 2")
    one.rows("CREATE TEMPORARY FUNCTION area AS 'com.esri.hadoop.hive.ST_Area'")
    assert one.rows("SELECT v, twice(2), current_user() FROM own;") == [("given", 4, "hue")]
    assert (one.rows("SET a.b"), other.rows("SET a.b")) == ([("a.b=x;y",)], [("a.b is undefined",)])
    assert (one.rows("SHOW FUNCTIONS LIKE 'area'"), other.rows("SHOW FUNCTIONS LIKE 'area'")) == ([("area",)], [])
    assert "Table not found" in refusal(other.rows, "SELECT * FROM own")
    assert "twice" in refusal(other.rows, "SELECT twice(1)")
    assert "one statement" in refusal(one.rows, "SELECT 1; SELECT 2")
    assert "client's commands" in refusal(one.rows, "!touch made") and not Path("made").exists()


def a_cancelled_insert_changes_nothing_and_readers_go_on_meanwhile():
    session = Session()
    session.rows("CREATE TABLE kept AS SELECT 'old' x")
    session.rows("CREATE TEMPORARY TABLE own AS SELECT 7 n")
    insert = session.execute(f"INSERT OVERWRITE TABLE kept {SLEEP}", runAsync=True)
    assert not insert.hasResultSet and session.state(insert) == STATES.RUNNING_STATE
    assert session.rows("SELECT n FROM own") == [(7,)]
    assert [row[2] for row in session.fetch(session.start("GetTables", tableName="k%"))] == ["kept"]
    session.call("CancelOperation", operationHandle=insert)
    assert session.wait(insert) == "CANCELED_STATE"
    assert session.rows("SELECT * FROM kept") == [("old",)]
    assert session.wait(session.execute(SLEEP, runAsync=True, queryTimeout=1)) == "TIMEDOUT_STATE"


def a_script_s_messages_are_in_the_log_as_text():
    session = Session()
    Path("noisy.sh").write_bytes(b"printf 'caf\\351' >&2; printf 'na\\357ve\\n'")
    query = session.execute("SELECT TRANSFORM(1) USING 'sh noisy.sh' AS (x)")
    assert session.fetch(query) == [("na\ufffdve",)]
    assert ("WARN  : caf\ufffd",) in session.fetch(query, FIRST, kind=1)


def a_large_result_streams_and_does_not_hold_up_its_session():
    session = Session()
    query = session.execute(MANY.format(200_000))
    numbers = [number for number, _ in session.fetch(query, rows=10)]
    change = session.execute("CREATE TABLE made_meanwhile (x INT)", runAsync=True)
    while rows := session.fetch(query, rows=30_000):
        numbers += [number for number, _ in rows]
    assert numbers == list(range(200_000)) and session.wait(change) == "FINISHED_STATE"
    assert session.fetch(query, FIRST, rows=1) == [(0, "x" * 100)]


def an_endless_result_ends_when_it_is_closed():
    session = Session()
    query = session.execute(f"SELECT a.p, b.s FROM ({MANY.format(30_000)}) a CROSS JOIN ({MANY.format(30_000)}) b")
    assert len(session.fetch(query, rows=5)) == 5
    session.call("CloseOperation", operationHandle=query)
    assert session.rows("SET x=1") is None


sessions_keep_their_own_state()
a_cancelled_insert_changes_nothing_and_readers_go_on_meanwhile()
a_script_s_messages_are_in_the_log_as_text()
a_large_result_streams_and_does_not_hold_up_its_session()
an_endless_result_ends_when_it_is_closed()
