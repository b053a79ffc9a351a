"""Training under the stock Trainer."""
