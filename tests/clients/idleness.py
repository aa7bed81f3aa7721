"""For a server that frees results after 1 second and sessions after 4."""

import time

from raw import Session, refusal

session = Session()
query = session.execute("SELECT 1")
for _ in range(6):
    time.sleep(0.5)
    session.call("GetInfo", sessionHandle=session.handle, infoType=17)
assert "Invalid OperationHandle" in refusal(session.fetch, query)
time.sleep(5.5)
assert "Invalid SessionHandle" in refusal(session.rows, "SELECT 3")
