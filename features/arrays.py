"""Names for the arrays that this package passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Pixels = NDArray[Any]
"""(height, width, 3) bytes in RGB order. OpenCV's stubs do not keep the dtype, hence `Any`."""
