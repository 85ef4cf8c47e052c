"""From a job file to cases, to batches, to a result file. No game's mathematics."""
