"""The learners and their model files."""

from fusen.learn.features import Features, Featurizer
from fusen.learn.model import Model
from fusen.learn.model_files import ModelError, load_model, save_model
from fusen.learn.tagger import Tagger
from fusen.learn.tagger_training import TrainingSet, fit_tagger

__all__ = [
    "Features",
    "Featurizer",
    "Model",
    "ModelError",
    "Tagger",
    "TrainingSet",
    "fit_tagger",
    "load_model",
    "save_model",
]
