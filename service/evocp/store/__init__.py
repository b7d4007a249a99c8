"""Trained models on disk: manifests, immutable versions, and live pointers."""
