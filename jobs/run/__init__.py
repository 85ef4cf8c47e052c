"""Running a job: batches, saved work, and the merge into one file."""
