"""The names that a function reads, and those that it only appends to, from its bytecode."""

import dis
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType

_LOADS = {"LOAD_DEREF", "LOAD_GLOBAL", "LOAD_NAME", "LOAD_ATTR", "LOAD_METHOD"}
_ONLY_WRITE = {"append", "extend", "write", "put"}
_MAY_ANSWER = {"add", "update", "record"}  # a running mean's `update` may return that mean


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from (each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def global_names(code: CodeType) -> set[str]:
    """Return the global names that the code, or code nested in it, loads."""
    return {each.argval for each in _instructions(code) if each.opname == "LOAD_GLOBAL"}


def names_used(code: CodeType) -> tuple[set[str], set[str]]:
    """Return the names that the code reads, and those that it only appends to."""
    read: set[str] = set()
    written: set[str] = set()
    instructions = list(_instructions(code))
    for place, load in enumerate(instructions):
        if load.opname in _LOADS:
            (written if _only_writes(instructions, place + 1) else read).add(load.argval)
    return read, written - read


def _only_writes(instructions: list[dis.Instruction], place: int) -> bool:
    """Return whether this loads a method that adds to its object, and tells the code nothing."""
    method = instructions[place]
    if method.opname not in ("LOAD_METHOD", "LOAD_ATTR"):
        return False
    if method.argval not in _MAY_ANSWER:
        return method.argval in _ONLY_WRITE
    height = 0  # of the stack; below 0 once the call has replaced the method by its answer
    for each, following in pairwise(instructions[place + 1 :]):
        height += dis.stack_effect(each.opcode, each.arg, jump=False)
        if height < 0:
            return following.opname == "POP_TOP"
    return False
