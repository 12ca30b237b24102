"""Where the address of the model may come from."""

import pytest

from tests.support.model_server import serving


def configure(clone, model, *where):
    clone.git("config", *where, "chg.modelUrl", model.url)
    clone.git("config", *where, "chg.model", "from-git")


def test_it_is_off_by_default_whatever_the_librarys_variables_say(here, model):
    theirs = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "theirs"}
    assert "second_reading" not in here.chg("scan", "--json", env=theirs).json
    assert here.chg("scan", env=theirs | {"CHG_MODEL": "m"}, code=2).codes == {"bad-model-setting"}
    assert model.requests == []


def test_nothing_that_is_meant_for_another_server_is_sent(here, model):
    theirs = {f"OPENAI_{name}": "theirs" for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID")}
    theirs |= {"OPENAI_CUSTOM_HEADERS": "X-Key: theirs", "OPENAI_BASE_URL": f"{model.url}/theirs"}
    here.chg("scan", env=model.env | theirs)
    (request,) = model.requests
    assert "theirs" not in str(request)


def test_a_proxy_in_the_environment_gets_nothing(here, model):
    with serving() as proxy:
        here.chg("scan", env=model.env | dict.fromkeys(["http_proxy", "ALL_PROXY"], proxy.url[: -len("/v1")]))
    assert (len(proxy.requests), len(model.requests)) == (0, 1)


@pytest.mark.parametrize("where", ["--local", "--global"])
def test_gits_configuration_sets_it_and_the_environment_wins(solo, model, where):
    configure(solo, model, where)
    solo.git("config", where, "chg.modelKey", "mine")
    solo.write("deep/AGENTS.md", "Be kind.\n")
    solo.at("deep").chg("scan")
    solo.chg("scan", env={"CHG_MODEL": "from-env"})
    solo.chg("scan", env={"CHG_MODEL": "unused", "CHG_MODEL_URL": ""})
    asked = [(one.body["model"], one.headers["authorization"]) for one in model.requests]
    assert asked == [("from-git", "Bearer mine"), ("from-env", "Bearer mine")]


def test_a_linked_work_tree_has_its_repositorys_setting(solo, model):
    configure(solo, model)
    solo.git("worktree", "add", "-q", "../linked")
    assert solo.at("../linked").chg("scan", "--json").json["second_reading"]["model"] == "from-git"


@pytest.mark.parametrize(("where", "start"), [("--local", "."), ("--global", "."), ("--local", "../linked")])
def test_an_included_file_of_the_repository_cannot_set_it(solo, model, where, start):
    configure(solo, model, "--file", "team.gitconfig")
    solo.commit()
    solo.git("worktree", "add", "-q", "../linked")
    solo.git("config", where, "include.path", solo.path / "team.gitconfig")
    assert solo.at(start).chg("scan", code=2).codes == {"model-set-in-repository"}
    solo.at(start).chg("scan", env={"CHG_MODEL_URL": ""})
    assert model.requests == []
    assert "Second reading" in solo.at(start).chg("scan", env=model.env).out


def test_a_folder_that_poses_as_a_repository_cannot_set_it(solo, model):
    solo.git("init", "-q", "--bare", "--template=", "skill")
    configure(solo, model, "--file", "skill/config")
    solo.write("skill/AGENTS.md", "Be kind.\n")
    assert solo.at("skill").chg("scan", "AGENTS.md", code=2).codes == {"model-set-in-repository"}
    assert model.requests == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CHG_MODEL_URL", "no scheme"),
        ("CHG_MODEL_URL", "http://["),
        ("CHG_MODEL", ""),
        ("CHG_MODEL_KEY", "clé secrète"),
        ("CHG_MODEL_TIMEOUT", "soon"),
        ("CHG_MODEL_CHARS", "5"),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(here, model, name, value):
    done = here.chg("scan", env=model.env | {name: value}, code=2)
    assert done.codes == {"bad-model-setting"} and f"{name}," in done.err and "secrète" not in done.err
