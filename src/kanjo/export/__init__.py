"""`kanjo export`: the fast CPU form of a model. Needs the `export` extra."""
