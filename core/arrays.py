"""The types of arrays. A docstring gives the shape."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]  # of whatever type Blender or a file gave
Floats = NDArray[np.float64]
Singles = NDArray[np.float32]  # as Blender keeps places, pixels and samples
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
