"""Array types."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Texts = NDArray[np.object_]
Records = NDArray[Any]
Arrays = dict[str, NDArray[Any]]

# The arrays that a compiled loop takes. Each annotation carries an example of its type.
Vector = Annotated[Floats, np.empty(0)]
Matrix = Annotated[Floats, np.empty((0, 0))]
IntVector = Annotated[Ints, np.empty(0, dtype=np.int64)]
IntMatrix = Annotated[Ints, np.empty((0, 0), dtype=np.int64)]

ABSENT = -1
"""Stands for no value in a column of outputs that are numbers."""
