import pytest

from gitledger.formats.json import DuplicateKey, load_json, load_json_at


@pytest.mark.parametrize("load", [load_json, lambda text: load_json_at(text, 0)[0]])
def test_a_key_may_recur_only_in_another_object(load):
    assert load('{"a": {"a": 1}}') == {"a": {"a": 1}}
    with pytest.raises(DuplicateKey, match="`b` is there twice"):
        load('[{"a": 1, "b": 2, "\\u0062": 2}]')
    with pytest.raises(DuplicateKey, match=r"`<U\+D800>`"):
        load('{"\\ud800": 1, "\\ud800": 2}')
