"""Sends webhooks and times the answers. It runs in a process of its own, so that the stand-in cannot slow its clock."""

import http.client
import threading
import time
from concurrent.futures import ThreadPoolExecutor


def send(address, requests, connections, start, rate):
    """Return (status, seconds) for each (route, headers, body).

    At a set rate each is timed from when it was due, so that a stall also counts against those that waited behind it.
    """
    local = threading.local()

    def post(position, request):
        route, headers, body = request
        due = start + position / rate if rate else max(start, time.time())
        time.sleep(max(0, due - time.time()))
        if not hasattr(local, "connection"):
            local.connection = http.client.HTTPConnection(address, timeout=60)
        local.connection.request("POST", route, body, headers)
        response = local.connection.getresponse()
        response.read()
        return response.status, time.time() - due

    with ThreadPoolExecutor(connections) as threads:
        return list(threads.map(post, range(len(requests)), requests))
