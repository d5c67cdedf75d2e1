"""Killing a server while clients answer, and checking afterwards what it had acknowledged."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
from support import eventually, serving

from fusen.project.workspace import Workspace
from fusen.store import documents, votes


class Annotator:
    """Like the page, it sends an answer again until that is acknowledged. `label` gives a task's spans."""

    def __init__(self, project, name, label):
        project.users.add(name)
        self.name, self.acknowledged, self.waits, self.refused = name, {}, [], 0
        self._headers = {"Authorization": f"Bearer {project.users.token(name)}"}
        self._label, self._unsent = label, None

    def _post(self, client, path, body=None):
        reply = client.post(path, json=body).raise_for_status()
        return reply.json() if reply.content else None

    def work(self, url, stop, most=10**9):
        """Answer until told to `stop`, until nothing is left, or until a request fails."""
        with httpx.Client(base_url=url, headers=self._headers, timeout=120, verify=False) as client:
            try:
                task = None if self._unsent else self._post(client, "/api/next")
                while (task or self._unsent) and not stop.is_set() and len(self.acknowledged) < most:
                    answer = self._unsent = self._unsent or {"id": task["id"], "spans": self._label(task)}
                    started = time.perf_counter()
                    task = self._post(client, "/api/answer", answer)["next"]
                    self.waits.append(time.perf_counter() - started)
                    self.acknowledged[answer["id"]], self._unsent = answer["spans"], None
            except httpx.HTTPError:
                self.refused += 1


def at_work(team, url, until, most=10**9):
    """Let the team answer while `until` runs."""
    stop = threading.Event()
    with ThreadPoolExecutor(len(team)) as pool:
        working = [pool.submit(each.work, url, stop, most) for each in team]
        try:
            until()
        finally:
            stop.set()
        for each in working:
            each.result()


def acknowledged(team):
    return sum(len(each.acknowledged) for each in team)


def kill_while_answering(project, team, kills, seed=0, longest=0.5):
    chance = random.Random(seed)
    for _ in range(kills):
        with serving("serve", project.folder) as client:

            def kill(client=client, before=acknowledged(team)):  # noqa: B008
                eventually(lambda: acknowledged(team) > before)
                time.sleep(chance.uniform(0, longest))
                client.process.kill()

            at_work(team, client.base_url, kill)


def lost_and_doubled(project, team):
    """How many acknowledged answers are missing or changed, and how many answers are stored more than once."""
    workspace, stored, times = Workspace(project.folder), {}, Counter()
    with workspace.database.read() as connection:
        for batch in documents.walk(connection, documents.voted_by("person")):
            history = votes.history(connection, [each.key for each in batch])
            for each in batch:
                for vote in (vote for vote in history[each.key] if vote.kind == "person"):
                    times[vote.voter, each.document.id] += 1
                    stored[vote.voter, each.document.id] = {(s.start, s.end, s.label) for s in vote.annotation.spans}
    workspace.database.close()
    lost = sum(
        stored.get((each.name, id)) != {(span["start"], span["end"], span["label"]) for span in spans}
        for each in team
        for id, spans in each.acknowledged.items()
    )
    return lost, sum(count > 1 for count in times.values())
