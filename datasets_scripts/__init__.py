"""Files to records: readers, sources, splits, dataset builders and the embedded sample."""
