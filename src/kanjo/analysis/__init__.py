"""What the labels of a corpus look like."""
