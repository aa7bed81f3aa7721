"""Runs inside the real Pig, as an embedded Jython script: pig -x local pig_rows.py QUERY...

A job takes Pig half a second and ends at its first bad row. So this lets Pig plan each script, and then hands the
rows to its operators one by one. For each QUERY.pig and QUERY.tsv it writes QUERY.out: the schema, and for each row
the result as DUMP prints it, or `fails`. That file is empty where Pig refuses the script.
"""

import sys

from java.io import ByteArrayOutputStream
from java.lang import Throwable
from java.util import HashMap, Properties
from org.apache.hadoop.conf import Configuration
from org.apache.pig import ExecType
from org.apache.pig.backend.hadoop.executionengine.mapReduceLayer import PigHadoopLogger
from org.apache.pig.backend.hadoop.executionengine.physicalLayer import PhysicalOperator, POStatus
from org.apache.pig.data import DataByteArray, SchemaTupleBackend, TupleFactory
from org.apache.pig.impl import PigContext
from org.apache.pig.impl.util import StorageUtil, TupleFormat
from org.apache.pig.newplan.logical import Util
from org.apache.pig.parser import QueryParserDriver

PROPERTIES = Properties()
PROPERTIES.setProperty("pig.optimizer.rules.disabled", "ColumnMapKeyPrune")
CONTEXT = PigContext(ExecType.LOCAL, PROPERTIES)
CONTEXT.connect()
# Hadoop would parse its files of defaults several times for each script.
DEFAULTS = Configuration.getDeclaredField("defaultResources")
DEFAULTS.setAccessible(True)
DEFAULTS.get(None).clear()
PhysicalOperator.setPigLogger(PigHadoopLogger.getInstance())


def operators(plan):  # type: (object) -> tuple[object, object]
    """The one after the LOAD, and the last."""
    physical = CONTEXT.getExecutionEngine().compile(plan, None)
    first = physical.getSuccessors(physical.getRoots()[0])[0]
    first.setInputs(None)
    SchemaTupleBackend.initialize(Configuration(), True)
    return first, physical.getLeaves()[0]


def dumped(row):  # type: (object) -> str
    try:
        return TupleFormat.format(row)
    except ValueError:
        # Jython refuses half a surrogate pair, which Java writes as a question mark.
        written = ByteArrayOutputStream()
        StorageUtil.putField(written, row)
        return written.toString("UTF-8")


def answers(script, lines):  # type: (str, list[str]) -> list[str]
    plan = QueryParserDriver(CONTEXT, "scope", HashMap()).parse(script)
    plan.validate(CONTEXT, "scope", True)
    found = ["r: " + Util.translateSchema(plan.getSinks()[0].getSchema()).toString()]
    try:
        plan.optimize(CONTEXT)
    except Throwable:
        return found + ["fails"] * len(lines)
    first, last = operators(plan)
    for line in lines:
        cells = [DataByteArray(cell) if cell else None for cell in line.split("\t")]
        row = TupleFactory.getInstance().newTuple()
        for cell in cells:
            row.append(cell)
        first.attachInput(row)
        try:
            result = last.getNextTuple()
            found.append(dumped(result.result) if result.returnStatus == POStatus.STATUS_OK else "fails")
            last.getNextTuple()
        except Throwable:
            found.append("fails")
            first, last = operators(plan)
    return found


def read(path):  # type: (str) -> str
    with open(path, "rb") as file:
        return file.read().decode("utf-8")


if __name__ == "__main__":
    for query in sys.argv[1:]:
        try:
            printed = answers(read(query + ".pig"), read(query + ".tsv").split("\n")[:-1])
        except Throwable as refusal:
            sys.stderr.write(query + ": " + repr(refusal) + "\n")
            printed = []
        with open(query + ".out", "wb") as out:
            out.write(bytearray(b & 255 for b in DataByteArray("".join(line + "\n" for line in printed)).get()))
