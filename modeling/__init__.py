"""Configs, models, processor and pipeline.

This folder is copied into every checkpoint, so it is flat and imports only its siblings
(as `from .sibling import Name`), torch, transformers and what those two bring.
"""
