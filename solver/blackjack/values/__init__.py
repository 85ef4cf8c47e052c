"""From the kernels' sums to the values that are reported."""
