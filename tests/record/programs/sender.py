"""Sends the requests listed in a JSON file, and prints each reply as a line of JSON.

A request has `variable` and `path`, and perhaps `body`, `headers` and `method`. A list in the place
of a request is sent all at once.
"""

import http.client
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit


def send(request):
    base = urlsplit(os.environ[request["variable"]])
    connection = http.client.HTTPConnection(base.netloc, timeout=30)
    path = request["path"] if request.get("absolute") else base.path + request["path"]
    body = json.dumps(request["body"]) if "body" in request else None
    connection.request(request.get("method", "POST"), path, body, request.get("headers", {}))
    reply = connection.getresponse()
    try:
        data, whole = reply.read(), True
    except http.client.IncompleteRead as error:
        data, whole = error.partial, False
    connection.close()
    return {"status": reply.status, "body": data.decode("latin-1"), "whole": whole}


for step in json.loads(Path(sys.argv[1]).read_text("utf-8")):
    together = step if isinstance(step, list) else [step]
    with ThreadPoolExecutor(len(together)) as pool:
        for answer in pool.map(send, together):
            print(json.dumps(answer))
