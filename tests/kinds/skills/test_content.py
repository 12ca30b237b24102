import hashlib
import os
import shutil
import subprocess

import pytest

from gitledger.errors import BadInput
from gitledger.kinds.skills.content import EXECUTABLE, SYMLINK, File, content_hash, digest
from gitledger.kinds.skills.folder import read_folder, skill_folder
from tests.kinds.skills.samples import files_of, write_skill

AWKWARD = {
    "crlf.txt": b"a\r\nb\rc",
    "bom.txt": b"\xef\xbb\xbfa",
    "bad.bin": bytes(range(256)) + b"\xf0\x9f\x98\xed\xa0\x80\xe2\x82",
    "\U0001f600.md": "",
    "\uff5e.md": "",
    "a-b": "",
    "a/b": "",
    "node_modules/x.js": "",
    "lib/node_modules/y.js": "",
    ".git/HEAD": "",
}
# The published definition, in the runtime whose sorting and decoding it depends on.
IN_NODE = """
const fs = require("fs"), hash = require("crypto").createHash("sha256");
for (const name of fs.readdirSync(".", {recursive: true}).sort())
  if (fs.lstatSync(name).isFile() && !/^(\\.git|node_modules)\\//.test(name))
    hash.update(name + "\\0" + fs.readFileSync(name, "utf8").replace(/\\r\\n?/g, "\\n") + "\\0");
console.log("sha256:" + hash.digest("hex"));
"""


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_content_hash_equals_what_javascript_computes(tmp_path):
    folder = write_skill(tmp_path / "notes", AWKWARD)
    (folder / "link").symlink_to("SKILL.md")
    expected = subprocess.run(["node", "-e", IN_NODE], cwd=folder, capture_output=True, text=True, check=True)
    assert content_hash(read_folder(folder)) == expected.stdout.strip()


def test_both_hashes_follow_their_definitions():
    files = {"SKILL.md": File(EXECUTABLE, b"a\r\n")}
    assert content_hash(files) == "sha256:" + hashlib.sha256(b"SKILL.md\0a\n\0").hexdigest()
    listed = "100755 " + hashlib.sha256(b"a\r\n").hexdigest() + " SKILL.md\0"
    assert digest(files) == "exact:" + hashlib.sha256(listed.encode()).hexdigest()


@pytest.mark.parametrize(
    "other",
    [
        {"a": b"\xff\r\n"},
        {"a": b"\xfe\n"},
        {"a": File(EXECUTABLE, b"\xff\n")},
        {"link": File(SYMLINK, b"a")},
        {"node_modules/x.js": "1"},
    ],
)
def test_digest_tells_apart_what_the_content_hash_cannot(other):
    one, two = files_of({"a": b"\xff\n"}), files_of({"a": b"\xff\n"} | other)
    assert content_hash(one) == content_hash(two)
    assert digest(one) != digest(two)


def test_unusable_folders(tmp_path):
    def refusal(folder):
        with pytest.raises(BadInput) as raised:
            read_folder(skill_folder(folder))
        return raised.value.code

    assert refusal(tmp_path) == refusal(tmp_path / "absent") == "not-a-skill"
    folder = write_skill(tmp_path / "notes")
    assert skill_folder(folder / "SKILL.md") == folder
    os.mkfifo(folder / "pipe")
    assert refusal(folder) == "special-file"
    with (folder / "huge").open("wb") as huge:
        huge.truncate(2**33)
    assert refusal(folder) == "skill-too-large"
