#!/usr/bin/env python3
"""A stand-in for Baidu TSDB on 127.0.0.1. It checks signatures, takes writes, and answers queries in pages.

It keeps its points in memory, and prints each query.
"""

import argparse
import gzip
import hashlib
import hmac
import json
import os
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

KEYS = {"example-ak": "example-sk"}
SIGNED_BY_DEFAULT = {"host", "content-length", "content-type", "content-md5"}
FAULTS = ["none", "throttle", "fail", "cut", "narrow", "no-marker", "old-marker", "die"]

Json = dict[str, Any]
Tags = tuple[tuple[str, str], ...]
# For each metric, time and series: the value of each field.
metrics: dict[str, dict[tuple[int, Tags], Json]] = {}


class Refusal(Exception):
    """Its arguments are the status, the code and the message."""


def digest(key: str, message: str) -> str:
    return hmac.new(key.encode(), message.encode(), hashlib.sha256).hexdigest()


def check_signature(method: str, target: str, headers: dict[str, str]) -> None:
    parts = headers.get("authorization", "").split("/")
    if len(parts) != 6 or parts[0] != "bce-auth-v1":
        raise Refusal(400, "InvalidHTTPAuthHeader", "The Authorization header is malformed")
    if parts[1] not in KEYS:
        raise Refusal(403, "InvalidAccessKeyId", f"The access key {parts[1]} does not exist")
    by_default = [name for name in headers if name in SIGNED_BY_DEFAULT or name.startswith("x-bce-")]
    names = parts[4].split(";") if parts[4] else by_default
    url = urlsplit(target)
    parameters = sorted(f"{quote(k, safe='')}={quote(v, safe='')}" for k, v in parse_qsl(url.query, True))
    signed = sorted(f"{name}:{quote(headers[name].strip(), safe='')}" for name in names if headers.get(name))
    request = "\n".join([method, quote(unquote(url.path)), "&".join(parameters), "\n".join(signed)])
    if parts[5] != digest(digest(KEYS[parts[1]], "/".join(parts[:4])), request):
        raise Refusal(400, "SignatureDoesNotMatch", "The signature is not the one that the server worked out")


def millis(time: int) -> int:
    return time * 1000 if time < 10**10 else time


def write(body: Json) -> Json:
    for point in body["datapoints"]:
        series = metrics.setdefault(point["metric"], defaultdict(dict))
        for time, value in point.get("values") or [(point["timestamp"], point["value"])]:
            series[millis(time), tuple(sorted(point["tags"].items()))][point.get("field", "value")] = value
    return {}


def answer(query: Json, page_size: int) -> Json:
    filters, fields = query["filters"], query.get("fields") or [query.get("field", "value")]
    start, end = millis(filters["start"]), millis(filters.get("end", 10**13))
    rows = [
        [time, *map(values.get, fields), *map(dict(tags).get, query.get("tags", []))]
        for (time, tags), values in sorted(metrics.get(query["metric"], {}).items())
        if start <= time <= end
        and any(field in values for field in fields)
        and all(dict(tags).get(key) in allowed for key, allowed in filters.get("tags", {}).items())
    ]
    first = int(query.get("marker", 0))
    page = rows[first : first + min(query.get("limit", 200_000), page_size)]
    result = {"metric": query["metric"], "rawCount": len(page), "groups": [{"groupInfos": [], "values": page}]}
    is_truncated = first + len(page) < len(rows)
    return result | ({"truncated": True, "nextMarker": str(first + len(page))} if is_truncated else {})


class Handler(BaseHTTPRequestHandler):
    page_size: int
    faults: list[str]

    def query(self, body: Json, fault: str) -> Json:
        print(json.dumps(body), flush=True)
        results = [answer(query, self.page_size) for query in body["queries"]]
        match fault:
            case "throttle":
                raise Refusal(429, "InsufficientQuota", "Too many queries")
            case "fail":
                raise Refusal(500, "InternalError", "Try again")
            case "narrow":
                results[0]["groups"][0]["values"][0].pop()
            case "no-marker":
                del results[0]["nextMarker"]
            case "old-marker":
                results[0]["nextMarker"] = body["queries"][0]["marker"]
            case "die":
                os._exit(1)
        return {"results": results}

    def serve(self) -> None:
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        status, fault = 200, "none"
        try:
            check_signature(self.command, self.path, {name.lower(): value for name, value in self.headers.items()})
            body = json.loads(gzip.decompress(sent) if self.headers.get("content-encoding") == "gzip" else sent or "{}")
            match self.command, urlsplit(self.path).path:
                case "POST", "/v1/datapoint":
                    reply = write(body)
                case "PUT", "/v1/datapoint":
                    fault = self.faults.pop(0) if self.faults else fault
                    reply = self.query(body, fault)
                case "GET", "/v1/metric":
                    reply = {"metrics": sorted(metrics)}
                case _:
                    raise Refusal(404, "ResourceNotFound", "The stand-in has no such call")
        except Refusal as refusal:
            status, code, message = refusal.args
            reply = {"code": code, "message": message, "requestId": "1"}
        text = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text[: len(text) // 2] if fault == "cut" else text)

    do_GET = do_POST = do_PUT = serve


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="not used; the other servers take one")
    parser.add_argument("port", type=int)
    parser.add_argument("--page-size", type=int, default=1_000_000, help="the most rows of one reply")
    parser.add_argument("--faults", nargs="*", choices=FAULTS, default=[], help="one for each query, in turn")
    arguments = parser.parse_args()
    Handler.page_size, Handler.faults = arguments.page_size, arguments.faults
    server = HTTPServer(("127.0.0.1", arguments.port), Handler)
    print("Waiting for connections", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
