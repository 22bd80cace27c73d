"""A fitted forecaster as plain data. A field's default is what a file of 0.1.0 means."""

from dataclasses import dataclass, field
from typing import Any

from pnn_deap.checks import Floats, expect_shape, number
from pnn_deap.errors import InputError
from pnn_deap.files.features.kinds import Finite
from pnn_deap.files.models import from_record, to_record
from pnn_deap.forecasting.adaptation import Adaptation
from pnn_deap.forecasting.cleaning import SetAside
from pnn_deap.forecasting.correction import OWN_INPUTS, Correction
from pnn_deap.forecasting.day_model import DayModel
from pnn_deap.forecasting.intervals import Intervals
from pnn_deap.forecasting.layout import SeriesLayout
from pnn_deap.forecasting.linear import LinearPart
from pnn_deap.forecasting.terms import blank_terms
from pnn_deap.networks.base import Network


@dataclass(frozen=True, eq=False)
class Stored:
    horizon: int
    layout: SeriesLayout
    linear: LinearPart
    network_terms: tuple[str, ...]
    network: dict[str, Any]
    trust: float
    carry: Floats
    intervals: Intervals
    profile: LinearPart | None = None
    adaptation: Adaptation | None = None
    set_aside: SetAside = field(default_factory=SetAside)
    largest_correction: float | None = None
    missing: list[Finite] | None = None  # for `read_table`, if the fitted table was read with it

    def __post_init__(self) -> None:
        period = self.layout.period
        number("trust", self.trust, 0, 1)
        expect_shape("intercepts", self.linear.intercepts, (period,))
        expect_shape("carry", self.carry, (self.carry.size,))
        expect_shape("by_step", self.intervals.by_step, (period,))
        expect_shape("by_lead", self.intervals.by_lead, (self.horizon,))
        day, profile = blank_terms(self.layout, self.profile is not None)
        strange = {*self.linear.names, *self.network_terms}.difference(day.names)
        if self.profile is not None:
            expect_shape("the profile's intercepts", self.profile.intercepts, (period,))
            strange |= set(self.profile.names).difference(profile.names)
        if strange:
            raise InputError(f"{min(strange)!r} is not one of a forecaster's terms")
        if self.adaptation is not None:
            expect_shape("means", self.adaptation.means, (period, len(self.linear.names)))

    @classmethod
    def of(
        cls, model: DayModel, intervals: Intervals, set_aside: SetAside, missing: list[float] | None
    ) -> "Stored":
        assert model.correction is not None
        return cls(
            len(intervals.by_lead),
            model.layout,
            model.linear,
            model.correction.names,
            to_record(model.correction.network),
            model.correction.trust,
            model.carry,
            intervals,
            model.profile,
            model.adaptation,
            set_aside,
            model.correction.largest,
            missing,
        )

    def day_model(self) -> DayModel:
        network = from_record(self.network)
        if not (
            isinstance(network, Network)
            and network.scaling.n_inputs == len(self.network_terms) + len(OWN_INPUTS)
            and network.scaling.n_outputs == 1
        ):
            raise InputError("the forecaster's network does not fit its inputs")
        correction = Correction(self.network_terms, network, self.trust, self.largest_correction)
        return DayModel(
            self.layout, self.linear, correction, self.carry, self.profile, self.adaptation
        )
