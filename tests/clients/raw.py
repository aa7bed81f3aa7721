"""A session that makes the protocol's calls one by one."""

import sys

from pyhive import hive
from shared import HOST, PASSWORD, PORT
from TCLIService import ttypes as t

NEXT, FIRST = t.TFetchOrientation.FETCH_NEXT, t.TFetchOrientation.FETCH_FIRST
STATES = t.TOperationState


class Refused(Exception):
    pass


class Session:
    def __init__(self, configuration=None):
        self.connection = hive.connect(HOST, PORT, username="hue", password=PASSWORD, auth="CUSTOM")
        opened = self.call("OpenSession", client_protocol=6, username="hue", configuration=configuration)
        self.handle = opened.sessionHandle

    def call(self, method, **fields):
        response = getattr(self.connection.client, method)(getattr(t, f"T{method}Req")(**fields))
        if response.status.statusCode != t.TStatusCode.SUCCESS_STATUS:
            print(response.status.errorMessage, file=sys.stderr)
            raise Refused(response.status.errorMessage)
        return response

    def start(self, method, **fields):
        return self.call(method, sessionHandle=self.handle, **fields).operationHandle

    def execute(self, statement, **fields):
        return self.start("ExecuteStatement", statement=statement, **fields)

    def state(self, operation):
        return self.call("GetOperationStatus", operationHandle=operation).operationState

    def wait(self, operation):
        while (state := self.state(operation)) in (
            STATES.INITIALIZED_STATE,
            STATES.PENDING_STATE,
            STATES.RUNNING_STATE,
        ):
            pass
        return STATES._VALUES_TO_NAMES[state]

    def headings(self, operation):
        schema = self.call("GetResultSetMetadata", operationHandle=operation).schema
        return [(column.columnName, column.typeDesc.types[0].primitiveEntry.type) for column in schema.columns]

    def fetch(self, operation, orientation=NEXT, rows=5000, kind=0):
        fields = {"operationHandle": operation, "orientation": orientation, "maxRows": rows, "fetchType": kind}
        return list(zip(*map(values, self.call("FetchResults", **fields).results.columns), strict=True))

    def rows(self, statement, **fields):
        operation = self.execute(statement, **fields)
        rows = self.fetch(operation) if operation.hasResultSet else None
        self.call("CloseOperation", operationHandle=operation)
        return rows


def values(column):
    (member,) = (member for member in vars(column).values() if member)
    nulls = int.from_bytes(member.nulls, "little")
    return [None if nulls >> row & 1 else value for row, value in enumerate(member.values)]


def refusal(call, *arguments, **named):
    try:
        call(*arguments, **named)
    except Refused as error:
        return str(error)
    raise AssertionError("it was not refused")
