"""The two ways in which compiling or running a program stops early."""


class Unsupported(Exception):
    """The code needs something that is not modelled."""


class Fault(Exception):
    """The code did something that a GPU does not allow."""
