"""One self-contained HTML page from predictions or from an evaluation."""
