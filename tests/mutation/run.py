"""Mutation testing of ledger/ and gate/: `python -m tests.mutation.run`.

No file is changed. The tests are collected once; each mutant lives in a fork, which runs only the tests that
reach the mutated function. That is what makes a whole run take minutes.
"""

import argparse
import ast
import difflib
import importlib
import inspect
import os
import resource
import signal
import sys
import time
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

import gitledger
from gitledger.gate.patterns import compile_patterns
from tests.gate import simulator
from tests.ledger.samples import samples
from tests.mutation.mutants import mutants_of

PACKAGE = Path(gitledger.__file__).parent
FOLDERS = ("ledger", "gate")
OWN_TESTS = {
    **dict.fromkeys(("landing", "replay", "state"), "test_landing"),
    **dict.fromkeys(("adoption", "custody", "seals", "sources"), "test_custody"),
    **dict.fromkeys(("policy", "trust"), "test_rules"),
    **dict.fromkeys(("patterns", "scope"), "test_patterns"),
    **dict.fromkeys(("entry", "record", "schema"), "test_entries"),
    **dict.fromkeys(("plan_scope", "quorums"), "test_quorums"),
    "objections": "test_objections",
    **dict.fromkeys(("carrying", "hunks"), "test_carrying"),
    **dict.fromkeys(("reviews", "status"), "test_status"),
    "barren": "test_barren",
    "witness": "test_witness",
    "sshsig": "test_signatures",
}
CPU_SECONDS_A_TEST, MEMORY = 2, 2 * 2**30


class Mutation:
    def __init__(self, modules, only, budget):
        self.modules, self.only, self.budget = modules, only, budget
        self.reaching = {}  # (file, function): the tests that call it.
        self.seconds = {}

    def pytest_runtestloop(self, session):
        for item in session.items:
            self._trace(item)
        outcomes = [killed for name in self.modules for killed in self._try_module(name)]
        print(f"{sum(outcomes)} of {len(outcomes)} mutants killed")
        return True

    def _try_module(self, name):
        module, killers = importlib.import_module(f"gitledger.{name}"), []
        mutants = list(mutants_of(Path(module.__file__).read_text()))
        for last in mutants[-1:]:
            self._control(module, last)
        for mutant in mutants:
            label = f"{name} {mutant.place}: {_difference(mutant.was, mutant.becomes)}"
            if self.only is None or label in self.only:
                killer = _first_to_fail(module, mutant, self._tests_for(module, mutant, killers))
                killers.append(killer) if killer else print(label, flush=True)
                yield bool(killer)

    def _trace(self, item):
        called, start = set(), time.process_time()
        _forget()
        sys.settrace(lambda frame, *_: called.add(frame.f_code))
        passed = _passes(item)
        sys.settrace(None)
        if not passed:
            pytest.exit(f"{item.nodeid} fails with no mutant")
        self.seconds[item] = time.process_time() - start
        for code in called:
            for function in (code.co_qualname.partition(".<locals>")[0], None):
                self.reaching.setdefault((code.co_filename, function), set()).add(item)

    def _control(self, module, mutant):
        """A change that changes nothing must survive, or the kills would mean nothing."""
        same = mutant._replace(definition=mutant.original)
        if _first_to_fail(module, same, self._tests_for(module, same, [])[:20]):
            pytest.exit(f"the tests of {module.__name__} fail in a fork with no mutant")

    def _tests_for(self, module, mutant, killers):
        """Recent killers first, then the module's own tests, each time the quickest."""
        qualified = mutant.place if isinstance(mutant.definition, ast.FunctionDef) else None
        tests = self.reaching.get((module.__file__, qualified), set())
        recent = [
            test for test in dict.fromkeys(reversed(killers)) if test in tests and self.seconds[test] < 0.2
        ]
        own_file = OWN_TESTS.get(module.__name__.rpartition(".")[2], "")
        ranked = sorted(tests, key=lambda test: (test.path.stem != own_file, self.seconds[test]))
        chosen, left = [], self.budget
        for test in dict.fromkeys(recent + ranked):
            if self.seconds[test] <= left:
                chosen.append(test)
                left -= self.seconds[test]
        return chosen


def _first_to_fail(module, mutant, tests):
    """A crash, or a test that passes its limit of time or memory, counts as a failure."""
    if not tests:
        return None
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
            _plant(module, mutant)
            _forget()
            for test in tests:
                signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_A_TEST)
                if not _passes(test):
                    break
                os.write(writer, b".")
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        passed = len(pipe.read())
    os.waitpid(child, 0)
    return tests[passed] if passed < len(tests) else None


def _plant(module, mutant):
    before = dict(vars(module))
    if isinstance(mutant.definition, ast.FunctionDef):
        _swap_code(module, mutant)
        stale = {mutant.definition.name}
    else:
        _run_in(module, mutant.definition)
        stale = _names(mutant.definition, ast.Store)
    # Tables that were built from it at import are built again.
    for statement in ast.parse(Path(module.__file__).read_text()).body:
        if isinstance(statement, ast.Assign | ast.AnnAssign) and stale & _names(statement, ast.Load):
            _run_in(module, statement)
            stale |= _names(statement, ast.Store)
    for other in [one for name, one in sys.modules.items() if name.startswith("gitledger.")]:
        for name in stale & before.keys():
            if vars(other).get(name) is before[name]:
                setattr(other, name, getattr(module, name))


def _swap_code(module, mutant):
    original = vars(getattr(module, mutant.owner, module))[mutant.definition.name]
    original = inspect.unwrap(getattr(original, "fget", original))
    mutant.definition.decorator_list = []
    # Inside a class, so that `super()` compiles as it did.
    (holder,) = ast.parse("class Holder: pass").body
    holder.body = [mutant.definition]
    _run_in(module, holder)
    function = vars(module.Holder)[mutant.definition.name]
    original.__code__, original.__defaults__ = function.__code__, function.__defaults__


def _run_in(module, statement):
    exec(compile(ast.Module([statement], []), module.__file__, "exec"), vars(module))


def _names(statement, use):
    return {
        node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, use)
    }


def _forget():
    for cached in (compile_patterns, simulator.checked_entry, samples):
        cached.cache_clear()


def _passes(item):
    return not any(report.failed for report in runtestprotocol(item, log=False, nextitem=item.session))


def _difference(was, becomes):
    old, new = was.split(), becomes.split()
    edits = [
        one
        for one in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if one[0] != "equal"
    ]
    (_, start, _, new_start, _), (_, _, end, _, new_end) = edits[0], edits[-1]
    context = " ".join(old[max(0, start - 4) : start])
    return f"{context} [{' '.join(old[start:end])[:90]} -> {' '.join(new[new_start:new_end])[:50]}]".strip()


def main():
    parser = argparse.ArgumentParser(description="Prints each mutant that no test kills, and the score.")
    parser.add_argument("modules", nargs="*", help="such as gate.status; all by default")
    parser.add_argument("--again", type=Path, help="an earlier run's output: try only its survivors")
    parser.add_argument("--budget", type=float, default=60, help="CPU-seconds of tests for each mutant")
    given = parser.parse_args()
    files = [file for folder in FOLDERS for file in sorted((PACKAGE / folder).glob("[a-z]*.py"))]
    modules = given.modules or [f"{file.parent.name}.{file.stem}" for file in files]
    only = set(given.again.read_text().splitlines()) if given.again else None
    options = ["-q", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", "--noconftest", "--capture=no"]
    options += ["-o", "addopts=--import-mode=importlib"]  # The project's own options need xdist.
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    return pytest.main(
        [*options, *(f"tests/{folder}" for folder in FOLDERS)], [Mutation(modules, only, given.budget)]
    )


if __name__ == "__main__":
    sys.exit(main())
