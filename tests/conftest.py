import os

import pytest
from hypothesis import settings
from postgres import programs, running_postgres

from fusen import Project
from fusen.encoder import EncoderError, default_encoder, open_encoder

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI installs everything, so a skip there means that something did not get tested."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture
def encoder(request):
    """The default one for the test's `language`, if it has that parameter, or else for English."""
    language = request.getfixturevalue("language") if "language" in request.fixturenames else "en"
    try:
        return open_encoder(default_encoder(language))
    except EncoderError as error:
        pytest.skip(str(error))


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("on_both_databases") and "db" in metafunc.fixturenames:
        metafunc.parametrize("db", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture(scope="session")
def postgres():
    pytest.importorskip("psycopg")
    if not programs():
        pytest.skip("PostgreSQL is not installed")
    with running_postgres() as server:
        yield server


@pytest.fixture
def db(request):
    """Gives what `init` takes as `db`, for each new project."""
    on_postgres = getattr(request, "param", None) == "postgresql"
    return request.getfixturevalue("postgres").new_database if on_postgres else lambda: None


@pytest.fixture
def new_project(tmp_path, db):
    """Makes projects on sparse features, unless `encoder=None` asks for the default encoder."""
    made = []

    def make(lang="en", **options):
        made.append(Project.init(tmp_path / f"project-{len(made)}", lang, db=db(), **{"encoder": "none", **options}))
        return made[-1]

    yield make
    for project in made:
        project.close()


@pytest.fixture
def project(new_project):
    return new_project(spans=["PER", "ORG", "LOC", "DATE"])
