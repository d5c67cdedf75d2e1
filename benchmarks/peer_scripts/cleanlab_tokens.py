"""Rank sentences by cleanlab's token classification scores."""

import json
import sys

import numpy as np
from cleanlab.token_classification.rank import get_label_quality_scores

job = json.load(sys.stdin)
scores, _ = get_label_quality_scores(job["tags"], [np.array(each) for each in job["probabilities"]])
print(json.dumps(np.argsort(scores, kind="stable").tolist()))
