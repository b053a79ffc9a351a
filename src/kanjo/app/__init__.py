"""`kanjo app`: the web pages. Needs the `app` extra."""
