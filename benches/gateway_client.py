"""Times chat requests on one connection, and prints the median and the 99th percentile of each kind, in ms."""
import http.client
import json
import os
import sys
import time
import urllib.parse

REQUESTS = 1000

address = urllib.parse.urlsplit(os.environ["OPENAI_BASE_URL"])
connection = http.client.HTTPConnection(address.netloc)
results = []
for size, stream in [(10_000, False), (10_000, True), (400_000, False)]:
    body = json.dumps({"messages": [{"role": "user", "content": "class A {}\n" * (size // 11)}], "stream": stream})
    times = []
    for _ in range(REQUESTS if size < 100_000 else REQUESTS // 5):
        start = time.perf_counter()
        connection.request("POST", address.path + "/chat/completions", body.encode())
        reply = connection.getresponse()
        reply.read()
        times.append(1000 * (time.perf_counter() - start))
        assert reply.status == 200, reply.status
    times.sort()
    name = f"{size // 1000} kB, {'streamed' if stream else 'plain'}"
    results.append([name, times[len(times) // 2], times[len(times) * 99 // 100]])
json.dump(results, sys.stdout)
