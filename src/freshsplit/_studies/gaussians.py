"""The stream of Raykar and Saha (2015), section 6: two clusters first, and two more bit by bit."""

import numpy as np
import pandas as pd

CLUSTERS = {(-1, 1): "positive", (-1, -1): "negative", (1, 1): "negative", (1, -1): "positive"}
CLUSTER_ROWS = 500
BATCH_ROWS = 50
VARIANCE = 0.5
"""The paper gives none. This one leads to its final error of 0.15."""


def sample(generator: np.random.Generator, rows: int = CLUSTER_ROWS) -> pd.DataFrame:
    """So many rows of each cluster, in their order of arrival."""
    centres = np.repeat(list(CLUSTERS), rows, axis=0)
    points = generator.normal(centres, VARIANCE**0.5)
    return pd.DataFrame(
        {
            "id": np.arange(1, len(points) + 1),
            "x": points[:, 0],
            "y": points[:, 1],
            "label": np.repeat(list(CLUSTERS.values()), rows),
        }
    )


def batches(stream: pd.DataFrame) -> list[pd.DataFrame]:
    """The first two clusters as one batch, and then the rest in small ones."""
    first = 2 * CLUSTER_ROWS
    later = range(first, len(stream), BATCH_ROWS)
    return [stream.iloc[:first], *(stream.iloc[start : start + BATCH_ROWS] for start in later)]
