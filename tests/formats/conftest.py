import json
import zipfile

import pytest

from fusen.formats import Losses, ReadOptions, read_records


@pytest.fixture
def losses():
    return Losses()


@pytest.fixture
def save(tmp_path):
    """Saves text or bytes; a list as JSON Lines; and a dictionary as a folder or a zip of such files."""

    def encoded(content):
        if isinstance(content, list):
            content = "".join(json.dumps(each) + "\n" for each in content)
        return content.encode() if isinstance(content, str) else content

    def save(name, content):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, dict):
            path.write_bytes(encoded(content))
        elif name.endswith(".zip"):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for inner, each in content.items():
                    archive.writestr(inner, encoded(each))
        else:
            for inner, each in content.items():
                save(f"{name}/{inner}", each)
        return path

    return save


@pytest.fixture
def read(save, losses):
    return lambda name, content, /, **options: list(read_records(save(name, content), ReadOptions(**options), losses))
