"""A toolbox alias: operators of one kind, applied in order at the context's progress."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from pnn_deap.binding.handover import Handover
from pnn_deap.binding.operator import Operator, Shape
from pnn_deap.binding.outputs import checked_call
from pnn_deap.context import Context
from pnn_deap.operators.generation import Generation
from pnn_deap.streams import is_built_in

# A run checks an operator's first calls: up to 120 that do nothing, or 4 that do something.
_CHECK_POINTS, _POINTS_FOR_ACTING = 120, 30

Call = Callable[..., Any]


class Steps:
    """Call it as DEAP does. Keywords given in a call override the operators' settings."""

    # `Toolbox.register` would copy a __dict__ onto its wrapper.
    __slots__ = (
        "_context",
        "_handover",
        "_moving",
        "_progress",
        "_stages",
        "_takes_generation",
        "_unchecked",
        "_whole_calls",
        "_wrappers",
        "operators",
    )

    def __init__(
        self,
        operators: Sequence[Operator],
        context: Context,
        handover: Handover | None = None,
        *,
        registered: bool = False,
    ) -> None:
        """A `registered` function is called unchecked, as its owner's loop may have other rules."""
        self.operators, self._context = list(operators), context
        self._handover = handover or Handover()
        # The functions that may wrap a whole-generation operator.
        self._wrappers = set(range(len(operators))) if registered else set()
        self._unchecked = [
            0 if registered or is_built_in(each.function) else _CHECK_POINTS for each in operators
        ]
        self._arrange()

    def __call__(self, *arguments: Any, **overrides: Any) -> Any:
        if self._progress != self._context.progress:
            self._move()
        if not self._takes_generation:
            for _, calls in self._stages:
                for call in calls:
                    arguments = call(*arguments, **overrides)
            return arguments
        if overrides:
            self.vary(generation := Generation(arguments), overrides)
        elif self._handover.generation and self._handover.serve(self, self.vary, arguments):
            return arguments
        elif self._whole_calls:
            generation = Generation(arguments)
            for call in self._whole_calls:
                call(generation)
        else:
            self.vary(generation := Generation(arguments))
        return (*generation.current[: len(arguments)],)

    def vary(self, generation: Generation, overrides: dict[str, Any] | None = None) -> None:
        """Pass a whole generation through a mutation's or a crossover's operators."""
        if self._progress != self._context.progress:
            self._move()
        for first, calls in self._stages:
            if overrides:
                calls = [partial(call, **overrides) for call in calls]
            shape = self.operators[first].shape
            if shape is Shape.GENERATION:
                calls[0](generation)
                generation.separate()
            elif first in self._wrappers and self._handover.generation is None:
                self._handover.begin(generation)
                try:
                    self._child_by_child(generation, len(shape.value), calls, self._handover)
                finally:
                    self._handover.begin(None)
            else:
                self._child_by_child(generation, len(shape.value), calls, Handover())

    def replace(self, old: Operator, new: Operator) -> None:
        """Put a registered function in an operator's place."""
        for place, operator in enumerate(self.operators):
            if operator is old:
                if old.shape is Shape.GENERATION:
                    self._wrappers.add(place)
                self.operators[place], self._unchecked[place] = new, 0
        self._arrange()

    def check_always(self) -> None:
        """Check every output from now on, to name an operator whose fault is rare."""
        self._unchecked = [sys.maxsize] * len(self.operators)
        self._arrange()

    def __fingerprint__(self) -> Any:
        return self.operators

    def _arrange(self) -> None:
        """Group the operators into stages, each a pass over the children.

        Neighbours that take single children share a pass, as they would in one decorated call.
        """
        self._stages: list[tuple[int, list[Call]]] = []
        joins = False
        for place, operator in enumerate(self.operators):
            alone = operator.shape is Shape.GENERATION or place in self._wrappers
            if alone or not joins:
                self._stages.append((place, []))
            checked = self._unchecked[place] > 0
            self._stages[-1][1].append(partial(self._checked, place) if checked else operator.call)
            joins = not alone
        wholes = [each.shape is Shape.GENERATION for each in self.operators]
        self._takes_generation = any(wholes)
        self._whole_calls = [calls[0] for _, calls in self._stages] if all(wholes) else []
        self._moving = [each for each in self.operators if each.schedules]
        self._progress: float | None = None

    def _move(self) -> None:
        progress = self._context.progress
        for operator in self._moving:
            operator.move_to(progress)
        self._progress = progress  # last, or another thread could go ahead with the old settings

    def _checked(self, place: int, *arguments: Any, **overrides: Any) -> Any:
        if self._unchecked[place] <= 0:
            return self.operators[place].call(*arguments, **overrides)
        result, acted = checked_call(self.operators[place], self._context, arguments, overrides)
        self._unchecked[place] -= _POINTS_FOR_ACTING if acted else 1
        if self._unchecked[place] <= 0:
            self._arrange()
        return result

    @staticmethod
    def _child_by_child(
        generation: Generation, at_once: int, calls: list[Call], handover: Handover
    ) -> None:
        children, first = generation.children, 0
        while first + at_once <= len(children):  # a wrapped operator may change their number
            handover.place = first
            some = children[first : first + at_once]
            for call in calls:
                some = call(*some)
            if len(some) != at_once:
                raise ValueError(f"an operator returned {len(some)} individuals for {at_once}")
            children[first : first + at_once] = some
            first += at_once
