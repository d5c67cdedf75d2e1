import pytest

pytestmark = pytest.mark.on_both_databases

METAS = [
    {"year": 2020, "topic": "rain", "done": True},
    {"year": "2020", "topic": ["sun", "rain"], "done": 1},
    {"year": 2021.5, 'a "key".$[0]': "50% 'off'", "部署": "営業", "done": [False]},
    {"nested": {"topic": "rain"}, "code": "007", "year": None},
    {"code": 7, "topic": '["rain"]'},
    {},
]


@pytest.fixture
def listed(project):
    project.import_({"id": str(at), "text": f"text {at}", "meta": meta} for at, meta in enumerate(METAS))
    return lambda meta, **more: "".join(row.record.document.id for row in project.search(meta=meta, **more))


def test_filters(listed):
    for wanted, ids in [
        ({}, "012345"),
        ({"year": 2020}, "01"),
        ({"year": "2020"}, "01"),
        ({"year": ["2021.5", 2020]}, "012"),
        ({"year": []}, ""),
        ({"year": "9" * 30}, ""),
        ({"topic": "rain"}, "01"),
        ({"topic": "sun", "year": 2020}, "1"),
        ({"done": True}, "0"),
        ({"done": "1"}, "1"),
        ({"done": "false"}, "2"),
        ({"code": "007"}, "3"),
        ({'a "key".$[0]': "50% 'off'", "部署": "営業"}, "2"),
        ({"missing": "rain"}, ""),
    ]:
        assert listed(wanted) == ids, wanted
    assert listed({"topic": "rain"}, words="text 1") == "1"


def test_the_keys_and_values_on_offer_each_find_something(project, listed):
    offered = project.metadata()
    assert offered["year"] == ["2020", "2021.5"] and "nested" not in offered
    assert all(listed({key: value}) for key, values in offered.items() for value in values)
