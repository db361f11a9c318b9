"""Running a network over each photo once: the cache, executors and stores."""
