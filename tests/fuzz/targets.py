"""Every target, by its name."""

from tests.fuzz import agent_files, core, formats, kinds, services, typed  # noqa: F401
from tests.fuzz.registry import TARGETS

__all__ = ["TARGETS"]
