"""Each way in which impyla and PyHive connect over TLS. The third argument is the port of HTTP."""

import sys

from impala import dbapi
from pyhive import hive
from shared import PASSWORD, PORT

HTTP = int(sys.argv[3])
SECURE = {"host": "localhost", "user": "ann", "password": PASSWORD, "use_ssl": True, "ca_cert": "certificate.pem"}

for connection in [
    dbapi.connect(port=PORT, auth_mechanism="PLAIN", **SECURE),
    dbapi.connect(port=HTTP, auth_mechanism="LDAP", use_http_transport=True, http_path="cliservice", **SECURE),
    hive.connect("localhost", HTTP, scheme="https", username="ann", password=PASSWORD, auth="BASIC"),
]:
    cursor = connection.cursor()
    cursor.execute("SELECT current_user()")
    print(cursor.fetchall())
