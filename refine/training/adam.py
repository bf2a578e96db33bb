"""Adam (Kingma and Ba, 2015), with a step that falls to nothing."""

import numpy as np

from refine.arrays import Floats


class Adam:
    """Changes `parameters` in place, over `steps` calls of `step`. `rates` has each one's first step."""

    def __init__(self, parameters: list[Floats], rates: list[float], steps: int) -> None:
        self.parameters, self.rates, self.steps, self.taken = parameters, rates, steps, 0
        self.first = [np.zeros_like(each) for each in parameters]
        self.second = [np.zeros_like(each) for each in parameters]

    def step(self, gradients: list[Floats]) -> None:
        self.taken += 1
        share = min(self.taken / 30, 1) * (1 - self.taken / (self.steps + 1)) * (1 - 0.99**self.taken) ** 0.5
        for value, rate, first, second, gradient in zip(
            self.parameters, self.rates, self.first, self.second, gradients, strict=True
        ):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient * gradient + 1e-20 - second)
            value -= rate * share * first / (np.sqrt(second) + 1e-8)
            # Weights that decay towards 0 become subnormal numbers, which are very slow to multiply.
            if self.taken % 50 == 0:
                value[np.abs(value) < 1e-8] = 1e-8
                first[np.abs(first) < 1e-15] = 0
