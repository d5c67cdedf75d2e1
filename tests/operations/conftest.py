import pytest
from crashes import Annotator


@pytest.fixture
def team(project):
    """Three people, and more documents than they can finish."""
    project.import_(f"Ada wrote note {number}" for number in range(5000))
    return [Annotator(project, name, lambda task: [{"start": 0, "end": 3, "label": "PER"}]) for name in "abc"]
