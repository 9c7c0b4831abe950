"""Reads the table `edges` into igraph with a database's Python client, and prints what that took."""

import json
import sys
import time

import igraph
import pymongo
import redis

PAGE_ROWS = 10_000


def from_mongodb(url: str) -> list[tuple[int, int]]:
    edges = pymongo.MongoClient(url).get_database()["edges"]
    return [(edge["source"], edge["target"]) for edge in edges.find({}, {"_id": 0})]


def from_redis(url: str) -> list[tuple[int, int]]:
    """With pipelines, and with hiredis to parse the answers."""
    client, edges = redis.Redis.from_url(url), []
    for start in range(0, client.zcard("edges.index"), PAGE_ROWS):
        pipeline = client.pipeline(transaction=False)
        for key in client.zrange("edges.index", start, start + PAGE_ROWS - 1):
            pipeline.hmget(b"edges.{%s}" % key, ["source", "target"])
        edges += [(int(source), int(target)) for source, target in pipeline.execute()]
    return edges


def main(url: str) -> None:
    start = time.perf_counter()
    graph = igraph.Graph(edges=from_redis(url) if url.startswith("redis") else from_mongodb(url), directed=True)
    print(json.dumps({"load": time.perf_counter() - start, "edges": graph.ecount()}))


if __name__ == "__main__":
    main(sys.argv[1])
