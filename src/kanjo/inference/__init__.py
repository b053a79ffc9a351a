"""Using a trained model on posts and files."""
