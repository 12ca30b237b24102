"""Runs the `run:` steps of a workflow's job, and fetches such jobs from a Gitea as its own runner would."""

import base64
import json
import re
import sys
from typing import NamedTuple

import yaml

from tests.support.gitea import eventually

RUNNER_SERVICE = "/api/actions/runner.v1.RunnerService"
RECORDER = """\
#!{python} -IS
import json, os, sys
config = open(".git/config").read()
call = dict(arguments=sys.argv[1:], env=dict(os.environ), files=os.listdir(), config=config)
print(json.dumps(call), file=open({log!r}, "a"))
sys.exit(int(os.environ.get("RECORDER_EXIT", 0)))
"""


def expand(text, contexts):
    """Knows paths such as `vars.NAME`, joined by `||`. Anything else fails the test."""

    def look_up(path):
        assert re.fullmatch(r"\w+(\.[\w-]+)+", path), path
        first, *rest = path.split(".")
        value = contexts[first]
        for key in rest:
            value = (value or {}).get(key)
        return f"{value:.0f}" if isinstance(value, float) else str(value or "")

    def either(found):
        return next(filter(None, (look_up(path.strip()) for path in found[1].split("||"))), "")

    return re.sub(r"\$\{\{(.*?)\}\}", either, str(text))


class Recorder:
    """Stands in for git-chg where a test is about the job alone. It exits with $RECORDER_EXIT."""

    def __init__(self, machine):
        self._log, self.program = machine.path / "calls", machine.path / "recorder"
        self.program.write_text(RECORDER.format(python=sys.executable, log=str(self._log)))
        self.program.chmod(0o755)
        self._log.write_text("")
        self.installed = {"install": {"program": str(self.program)}}

    def calls(self):
        """Those since it was last asked."""
        lines = self._log.read_text().splitlines()
        self._log.write_text("")
        return list(map(json.loads, lines))


def run_job(machine, job, contexts, done, env=None):
    """Returns the last step's result. `done` has the outputs of steps that are not to be run, by their id."""
    steps, output = {name: {"outputs": outputs} for name, outputs in done.items()}, machine.home / "output"
    for step in job["steps"]:
        known = contexts | {"steps": steps}
        if step.get("id") in done or not expand(step.get("if", "always"), known):
            continue
        assert "${{" not in step["run"]  # There, an event's text would become shell code.
        own = {name: expand(text, known) for name, text in step.get("env", {}).items()}
        own |= {"GITHUB_OUTPUT": str(output), "TMPDIR": str(machine.path)}
        output.write_text("")
        shell = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"])
        if (result := machine.run(*shell, code=None, env=(env or {}) | own)).code:
            break
        steps[step.get("id")] = {"outputs": dict(re.findall(r"(\w+)=(.*)", output.read_text()))}
    return result


class Task(NamedTuple):
    id: str
    workflow: dict
    contexts: dict

    @property
    def event(self):
        return self.contexts["github"]["event_name"]


class GiteaRunner:
    """Serves one repository. The runner protocol is Connect, which also speaks JSON."""

    def __init__(self, repository, machine, done=None, env=None):
        self.machine, self.done, self.env = machine, done or {}, env
        self._server, self._headers = repository.server, {}
        token = repository.call(repository.owner, "POST", "actions/runners/registration-token")["token"]
        runner = self._call("Register", name="test", token=token, labels=["ubuntu-latest"])["runner"]
        self._headers = {"x-runner-uuid": runner["uuid"], "x-runner-token": runner["token"]}

    def waiting(self):
        if not (task := self._call("FetchTask").get("task")):
            return None
        github = task["context"]
        contexts = {"github": github, "secrets": task.get("secrets", {}), "vars": task.get("vars", {})}
        contexts["inputs"] = github["event"].get("inputs")
        return Task(task["id"], yaml.safe_load(base64.b64decode(task["workflowPayload"])), contexts)

    def take(self):
        return eventually(self.waiting)

    def run(self, task):
        [job] = task.workflow["jobs"].values()
        result = run_job(self.machine, job, task.contexts, self.done, self.env)
        self.finish(task, "RESULT_FAILURE" if result.code else "RESULT_SUCCESS")
        return result

    def finish(self, task, result="RESULT_SUCCESS"):
        self._call("UpdateTask", state={"id": task.id, "result": result})

    def _call(self, method, **body):
        url = f"{self._server.url}{RUNNER_SERVICE}/{method}"
        answer = self._server.client.post(url, json=body, headers=self._headers)
        assert answer.is_success, answer.text
        return answer.json()
