"""The requests are those that Label Studio 1.23 sends. benchmarks/interchange.py checks against the real one."""

import pytest
from support import TOKEN, found, serving

CONFIG = """<View>
  <Relations><Relation value="Spouse"/></Relations>
  <Labels name="ner" toName="body"><Label value="per"/><Label value="LOC"/></Labels>
  <Text name="body" value="$content"/>
  <Choices name="topic" toName="body"><Choice value="science"/></Choices>
</View>"""
TEXT = "Ada married Bo in June."
TAUGHT = "Few lecturers at Caltech were as popular as Richard Feynman."


def call(client, path, body, token=TOKEN):
    return client.post(f"/api/label-studio/{path}", json=body, auth=("label-studio", token))


def setup(schema=CONFIG):
    about = {"project": "1.1700000000", "hostname": "http://localhost:8080", "access_token": "x", "extra_params": None}
    return {"schema": schema, **about}


def predicting(*data):
    tasks = [{"id": at, "data": each, "annotations": [], "predictions": []} for at, each in enumerate(data, 1)]
    parameters = {"login": None, "password": None, "context": None}
    return {"tasks": tasks, "project": "1.1700000000", "label_config": CONFIG, "params": parameters}


def event(action, id=1, user=2, words=(), text=TEXT, **more):
    values = [{"start": text.index(each), "end": text.index(each) + len(each), "text": each} for each in words]
    result = [
        {"from_name": "ner", "to_name": "body", "type": "labels", "value": v | {"labels": ["per"]}} for v in values
    ]
    return {
        "action": action,
        "annotation": {"id": id, "completed_by": user, "result": result, "was_cancelled": False, **more},
        "task": {"id": 1, "data": {"content": text, "year": 1843}, "meta": {}},
        "project": {"id": 1, "label_config": CONFIG},
    }


def deletion(*ids):
    return {"action": "ANNOTATIONS_DELETED", "annotations": [{"id": id} for id in ids], "project": event("")["project"]}


def test_predictions_fit_the_configuration(trained):
    [first], none, [third] = trained.label_studio.predict(
        predicting({"content": f"🎉 {TEXT}"}, {"content": 7}, {"$undefined$": TAUGHT})["tasks"], CONFIG
    )
    assert none == [] and first["model_version"] == trained.label_studio.setup(CONFIG) == "fusen-1"
    spans = {each["id"]: each for each in first["result"] if each["type"] == "labels"}
    [relation] = [each for each in first["result"] if each["type"] == "relation"]
    assert [spans[relation[end]]["value"] for end in ("from_id", "to_id")] == [
        {"start": 2, "end": 5, "text": "Ada", "labels": ["per"]},
        {"start": 14, "end": 16, "text": "Bo", "labels": ["per"]},
    ]
    assert relation["labels"] == ["Spouse"] and 0 < first["score"] <= 1
    assert {(each["from_name"], each["to_name"]) for each in spans.values()} == {("ner", "body")}
    assert ("Caltech", "ORG") in found(trained.predict([TAUGHT])[0])
    assert "Caltech" not in str(third["result"])


def test_the_protocol_over_http(project):
    reader = project.users.token(predict_only=True)
    with serving("serve", project.folder) as client:
        del client.headers["Authorization"]
        client.get(client.link)  # a signed-in browser's cookie does not count here
        assert client.get("/api/label-studio/health").status_code == 401
        assert client.get("/api/label-studio/health", auth=("x", reader)).json() == {"status": "UP"}
        assert {call(client, path, {}, "wrong").status_code for path in ("setup", "predict", "webhook")} == {401}
        assert call(client, "setup", setup(), reader).json() == {"model_version": "fusen-0"}
        assert call(client, "predict", predicting({"content": TEXT}), reader).json() == {"results": [[]]}
        for schema, message in [
            ("<View>", "not valid XML"),
            ('<View><Image name="a" value="$a"/><Choices name="c" toName="a"/></View>', "needs a Text tag"),
            (CONFIG.replace("<Text", '<Text valueType="url"'), "fetches none"),
        ]:
            assert message in call(client, "setup", setup(schema)).json()["detail"]
        about = {"project": event("")["project"]}
        for ignored in (
            {"action": "START_TRAINING", **about},
            {"action": "TASKS_CREATED", "tasks": [event("")["task"]], **about},
            {"action": "ANNOTATIONS_CREATED", "annotation": [event("")["annotation"]], "task": [event("")["task"]]},
            {"action": "SOMETHING_NEW"},
        ):
            assert call(client, "webhook", ignored).json() == {"votes": 0}
        created = event("ANNOTATION_CREATED", words=["Ada"])
        assert call(client, "webhook", created, reader).json() == {"votes": 0} and not project.status()["documents"]
        assert call(client, "webhook", created).json() == {"votes": 1}
    [record] = project.records(votes=True)
    assert (record.document.id, record.document.meta, record.worker) == ("1", {"year": 1843}, "2")
    assert found(record) == [("Ada", "PER")] and record.annotation.relations == ()


@pytest.mark.on_both_databases
def test_votes_follow_changes_and_deletions(project):
    def after(heard):
        project.label_studio.hear(heard)
        return {each.worker: [words for words, _ in found(each)] for each in project.records(votes=True) if each.worker}

    assert after(event("ANNOTATION_CREATED", words=["Ada"])) == {"2": ["Ada"]}
    assert after(event("ANNOTATION_CREATED", 2, 3, ["Bo"])) == {"2": ["Ada"], "3": ["Bo"]}
    choice = {"from_name": "topic", "to_name": "body", "type": "choices", "value": {"choices": ["science"]}}
    for result, classes in [([choice], ("science",)), ([], None)]:
        assert after(event("ANNOTATION_UPDATED", result=result)) == {"2": [], "3": ["Bo"]}
        assert next(project.records()).annotation.classes == classes
    assert after(event("ANNOTATION_CREATED", 3, 2, ["Ada"])) == {"2": ["Ada"], "3": ["Bo"]}
    assert after(deletion(1, 99)) == {"2": ["Ada"], "3": ["Bo"]}
    assert after(event("ANNOTATION_UPDATED", 2, 3, was_cancelled=True)) == {"2": ["Ada"]}
    assert after(deletion(3)) == {} and project.status()["answered"] == 0
    assert not next(project.records()).annotation.judged
    assert after(event("ANNOTATION_CREATED", 4, 2, ["Ada"])) == {"2": ["Ada"]}


def test_a_task_finds_its_document_or_gets_a_new_one(project):
    project.import_([{"id": "1", "text": "Another."}, {"id": "a", "text": f"Hello. {TEXT}"}], split="sentences")
    ours = event("ANNOTATION_CREATED", 2, words=["Bo"], text=f"Hello. {TEXT}")
    ours["task"]["meta"] = {"fusen": {"id": "a"}}
    assert [project.label_studio.hear(each) for each in (event("ANNOTATION_CREATED", words=["Ada"]), ours)] == [1, 2]
    assert {each.document.id: found(each) for each in project.records()} == {
        "1": [],
        "a": [("Bo", "PER")],
        "ls1-1": [("Ada", "PER")],
    }
    assert project.label_studio.hear(deletion(2)) == 2
