"""Who solves the batches: threads here, or Dask workers."""
