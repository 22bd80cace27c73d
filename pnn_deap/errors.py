"""The errors that pnn-deap raises on purpose. The CLI prints these without a traceback."""


class InputError(ValueError):
    """Data, a setting or a file cannot be used. The message names the value and the fix."""


class PluginError(InputError):
    """A part failed to load, or broke the contract of its kind."""
