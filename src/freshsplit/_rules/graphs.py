"""The sets that links make, be they shared keys or near matches."""

import numpy as np
from scipy.sparse import coo_array, csgraph

from freshsplit._model.plan import Ints


def connected(edges: Ints, nodes: int) -> Ints:
    """Number each node's set. `edges` has a column for each link."""
    graph = coo_array((np.ones(edges.shape[1], dtype=bool), edges), (nodes, nodes))
    return csgraph.connected_components(graph, directed=False)[1].astype(np.int64)  # type: ignore[no-any-return]
