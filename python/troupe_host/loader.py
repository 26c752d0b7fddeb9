"""Finds the function that makes the environment which `env.name` names."""

from __future__ import annotations

import copy
import hashlib
import importlib
import importlib.util
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from troupe_host import UnsupportedError
from troupe_host.gymnasium_adapter import GymnasiumAdapter


class Source:
    """Makes environments that have one of PettingZoo's two APIs."""

    def __init__(self, name: str, params: dict[str, Any]) -> None:
        kind, _, target = name.partition(":")
        place, _, function = target.partition(":")
        self._params = params
        self._module: ModuleType | None = None
        self._factory: Callable[..., Any]
        if place.endswith(".py"):
            self._module = _import_file(Path(place).expanduser())
        elif kind == "gymnasium":
            gymnasium = importlib.import_module("gymnasium")
            # Its checker knows only single agents.
            self._factory = partial(gymnasium.make, target, disable_env_checker=True)
        elif "-" in place:
            self._factory = _registered(place)
        else:
            if "/" in place:
                raise UnsupportedError(f'"{place}" is no module; a file\'s name must end in .py')
            self._module = importlib.import_module(place)
        if self._module is not None:
            self._factory = _find_callable(self._module, place, function, ["parallel_env", "env"])

    def make(self) -> Any:
        try:
            env = self._factory(**copy.deepcopy(self._params))
        except TypeError as error:
            if "render_mode" not in str(error) or self._params.get("render_mode") != "rgb_array":
                raise
            del self._params["render_mode"]  # it has no modes, and its render() may still serve
            return self.make()
        if hasattr(env, "possible_agents"):
            return env
        if hasattr(env, "action_space") and not callable(env.action_space):
            return GymnasiumAdapter(env)
        raise UnsupportedError(
            f"the environment is a {type(env).__name__} with no possible_agents; Troupe must know "
            "from the start which agents may take part"
        )

    def version(self, env: Any) -> str:
        """Of the module that was named and the one that has the rules, and of their packages."""
        rules = sys.modules.get(type(getattr(env, "unwrapped", env)).__module__)
        digest = hashlib.sha256()
        versions = {}
        for module in filter(None, (self._module, rules)):
            if getattr(module, "__file__", None) and Path(str(module.__file__)).is_file():
                digest.update(Path(str(module.__file__)).read_bytes())
            package = module.__name__.partition(".")[0]
            if version := getattr(sys.modules.get(package), "__version__", None):
                versions[package] = f"{package} {version}"
        return ", ".join([*versions.values(), f"source {digest.hexdigest()[:12]}"])


def find_function(name: str, usual: list[str]) -> Callable[..., Any]:
    """Of FILE.py:NAME or MODULE:NAME. Without a NAME, the first of `usual` that is there."""
    place, _, function = name.partition(":")
    if place.endswith(".py"):
        return _find_callable(_import_file(Path(place).expanduser()), place, function, usual)
    return _find_callable(importlib.import_module(place), place, function, usual)


def _import_file(path: Path) -> ModuleType:
    """Imports it as its neighbours would, so that it can import them, relatively too."""
    if not path.is_file():
        raise UnsupportedError(f"there is no file {path} in {Path.cwd()}")
    path = path.absolute()
    names, root = [path.stem], path.parent
    sys.path.insert(0, str(root))
    while (root / "__init__.py").is_file():
        names.insert(0, root.name)
        root = root.parent
    if len(names) > 1:
        sys.path.insert(0, str(root))
        return importlib.import_module(".".join(names).replace(".__init__", ""))
    name = path.stem if path.stem not in sys.modules else f"{path.stem}_env"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _find_callable(
    module: ModuleType, place: str, function: str, usual: list[str]
) -> Callable[..., Any]:
    for name in [function] if function else usual:
        factory: Callable[..., Any] | None = getattr(module, name, None)
        if callable(factory):
            return factory
    own = [
        name
        for name, value in vars(module).items()
        if callable(value) and getattr(value, "__module__", "") == module.__name__
    ]
    raise UnsupportedError(
        f"{place} has no function or class called {function or ' or '.join(usual)}; name the "
        f"one to use, as in {place}:{own[-1] if own else 'NAME'}"
    )


def _registered(identifier: str) -> Callable[..., Any]:
    """For an id in PettingZoo's registry, such as classic/connect_four-v3."""
    pettingzoo = importlib.import_module("pettingzoo")
    if not hasattr(pettingzoo, "make"):
        raise UnsupportedError(f"this PettingZoo has no registry to find {identifier} in")
    parallel = any(known.endswith(identifier) for known in pettingzoo.parallel_registry)
    return partial(pettingzoo.make, "parallel" if parallel else "aec", identifier)
