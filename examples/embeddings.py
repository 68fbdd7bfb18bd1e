"""Fetches rows of an embedding table into NumPy. The servers never learn the tokens.

usage: python examples/embeddings.py [TOKEN]...
"""

import io
import sys

import numpy as np
from octopir_client import Client

from local import packed, served

TOKENS, WIDTH, DTYPE = 8192, 64, np.dtype("<f4")

# The publisher: random numbers stand in for a model's weights.
table = np.random.default_rng(0).standard_normal((TOKENS, WIDTH)).astype(DTYPE)
npy = io.BytesIO()
np.save(npy, table)

tokens = np.array([int(word) for word in sys.argv[1:]] or [101, 7592, 2088, 7592, 102])

with (
    packed(npy.getvalue(), "--format", "npy", "--layout", "paged") as database,
    served(database, "--scheme", "dpf") as first,
    served(database, "--scheme", "dpf") as second,
    # The application: a record is a row's bytes, and its index is the token.
    Client([first, second]) as client,
):
    records = client.get_many(tokens)

vectors = np.stack([np.frombuffer(record or b"", DTYPE) for record in records])
print(f"fetched {vectors.shape}, equal to the table's: {np.array_equal(vectors, table[tokens])}")
