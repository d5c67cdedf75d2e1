import pytest
from support import couples

from fusen import Project
from fusen.project.demo import sample_records


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A project on sparse features whose model has spans, relations and classes. Tests leave it as it is."""
    with Project.init(tmp_path_factory.mktemp("trained"), "en", encoder="none") as project:
        project.import_(sample_records("en")[:120])
        project.import_({key: value for key, value in each.items() if key != "label"} for each in couples(60))
        project.train()
        yield project
