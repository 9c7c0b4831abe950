// PageRank by graphology, to the same total change as graphhost's default.
import Graph from "graphology";
import { WeightedNeighborhoodIndex } from "graphology-indices/neighborhood";
import pagerank from "graphology-metrics/centrality/pagerank";

const timed = (work) => {
  const start = performance.now();
  const value = work();
  return [(performance.now() - start) / 1e3, value];
};

globalThis.graphology = async (file) => {
  const text = await file.text();
  const [load, graph] = timed(() => {
    const graph = new Graph({ type: "directed" });
    for (const row of text.split("\n")) if (row && row[0] !== "#") graph.mergeEdge(...row.trim().split(/\s+/));
    return graph;
  });
  const options = { getEdgeWeight: null, maxIterations: 1000, tolerance: 1e-9 / graph.order };
  const [call, ranks] = timed(() => pagerank(graph, options));
  // The call builds these lists first, which counts as loading for every tool.
  const [index] = timed(() => new WeightedNeighborhoodIndex(graph, null));
  return [{ total: load + call, compute: call - index }, ranks];
};
