"""Fusen inside other tools: a model on its own, a spaCy component, and Label Studio's backend."""
