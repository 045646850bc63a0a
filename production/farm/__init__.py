"""Many shots at once: on this machine, on a Dask cluster, or as a job for a render manager."""
