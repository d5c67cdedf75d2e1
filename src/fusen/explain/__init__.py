"""An annotator's reason, in English, Japanese or Chinese, as a rule."""

from fusen.explain.explanation import Dropped, Explanation, Reading, explain
from fusen.explain.readings import MOST_CHARACTERS
from fusen.explain.saying import reads

__all__ = ["MOST_CHARACTERS", "Dropped", "Explanation", "Reading", "explain", "reads"]
