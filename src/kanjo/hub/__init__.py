"""Publishing models and datasets."""
