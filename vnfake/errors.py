"""The failure that vnfake expects and explains."""


class VnfakeError(Exception):
    """Bad data or state. The message names the cause and the next step."""
