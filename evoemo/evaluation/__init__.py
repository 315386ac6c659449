"""Playing many negotiations, on threads or Dask, with their progress and cost."""
