import yaml

from tests.support.tools import CHECKOUT, need


def test_the_workflow_passes_its_linter_and_names_the_three_systems(world):
    file = CHECKOUT / ".github/workflows/test.yml"
    world.folder("lint").run(need("actionlint"), file)
    systems = yaml.safe_load(file.read_text())["jobs"]["quick"]["strategy"]["matrix"]["os"]
    assert {name.partition("-")[0] for name in systems} == {"ubuntu", "macos", "windows"}
