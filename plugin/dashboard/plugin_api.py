"""Clew's one route in Hermes' web server, which checks the caller before it gets here."""

import importlib.util
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException
from hermes_cli import profiles
from hermes_cli.config import load_config
from hermes_constants import get_hermes_home, reset_hermes_home_override, set_hermes_home_override


def _load_adapter() -> Any:
    """Hermes imports this file outside its package, so no relative import works."""
    source = Path(__file__).resolve().parent.parent / "__init__.py"
    spec = importlib.util.spec_from_file_location(f"{__name__}_package", source)
    if spec is None or spec.loader is None:
        raise ImportError(f"{source} cannot be loaded; `clew setup` reinstalls it")
    package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    return package.load_adapter()


adapter = _load_adapter()
router = APIRouter()


# Not async: the engine may take its time, so this belongs on a worker thread.
@router.post("/command")
def command(args: Annotated[list[str], Body(embed=True)], profile: str = "") -> Any:
    """The JSON of `clew ARGS…` in a profile, by default the server's own."""
    home = _home_of(profile.strip())
    if not _is_enabled_in(home):
        advice = f"Clew is not enabled in this profile. Run `clew --home {home} setup`."
        raise HTTPException(HTTPStatus.NOT_FOUND, advice)
    try:
        return adapter.run_as_owner(args, home)
    except adapter.EngineDown as error:
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, str(error)) from error
    except adapter.EngineError as error:
        raise HTTPException(HTTPStatus.BAD_REQUEST, str(error)) from error


def _home_of(profile: str) -> Path:
    if profile.lower() in ("", "current"):
        return Path(get_hermes_home())
    try:
        # On 0.19 nothing else keeps a name from being a path.
        profiles.validate_profile_name(profile)
    except ValueError as error:
        raise HTTPException(HTTPStatus.BAD_REQUEST, str(error)) from error
    if not profiles.profile_exists(profile):
        raise HTTPException(HTTPStatus.NOT_FOUND, f"Hermes has no profile called {profile}.")
    return Path(profiles.get_profile_dir(profile))


def _is_enabled_in(home: Path) -> bool:
    """Hermes checks only the server's own profile, and an engine sets to work once it starts."""
    token = set_hermes_home_override(home)
    try:
        plugins = load_config().get("plugins") or {}
    finally:
        reset_hermes_home_override(token)
    return "clew" in (plugins.get("enabled") or ()) and "clew" not in (
        plugins.get("disabled") or ()
    )
