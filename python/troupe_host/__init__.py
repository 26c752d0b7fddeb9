"""The Python half of the bridge: steps a user's environments for an actor.

The `troupe` program carries this package, and runs it with the user's interpreter. It needs only
numpy there. envs/python/worker.h describes the protocol.
"""


class UnsupportedError(Exception):
    """The environment cannot be trained as it is, and starting it again would not help."""
