"""A fitted forecaster in words."""

from pnn_deap.forecasting.day_model import DayModel
from pnn_deap.forecasting.days import WEEKDAYS
from pnn_deap.forecasting.terms import term_names
from pnn_deap.forecasting.timeline import spell_step


def describe(model: DayModel, horizon: int, n_parameters: int) -> str:
    layout, network = model.layout, model.correction.network
    known = [quantity.name for quantity in layout.quantities] + [f.title for f in layout.flags]
    rest = [WEEKDAYS[day] for day in sorted(layout.rest.weekend)]
    rest += [layout.flags[index].title for index in layout.rest.holiday_flags]
    scale = (
        "in logarithms; zeros and wild values count as missing"
        if layout.scale.log
        else "in its units"
    )
    return "\n".join(
        [
            f"Forecaster of {layout.target!r}, {horizon:,} × {spell_step(layout.step)} ahead, "
            f"with {n_parameters:,} parameters",
            f"  target: modelled {scale}",
            f"  known ahead: {', '.join(known) or 'only the calendar'}",
            f"  days unlike the others: {', '.join(rest)}",
            f"  linear part: {len(model.linear.names)} of {len(term_names(layout))} terms kept",
            f"  network: {network.n_hidden} hidden node{'s' * (network.n_hidden != 1)}, "
            f"used at {model.correction.trust:.0%} of its output",
        ]
    )
