"""Runs the policies that `troupe export` writes, with onnxruntime."""

from troupe_policy.layouts import SpaceError
from troupe_policy.policy import Policy

__all__ = ["Policy", "SpaceError"]
